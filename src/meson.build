configure_file(input: 'version.h.in', output: 'version.h', configuration: {'version': meson.project_version()})

sources = files(
    'backends/backend.c',
    'backends/cpu/cpu.c',
    'backends/cpu/execute.c',
    'backends/cpu/kernels.c',
    'backends/cpu/program.c',
    'backends/cpu/results.c',
    'backends/random.c',
    'backends/registry.c',
    'backends/trivial.c',
    'chess/attacks.c',
    'chess/fen.c',
    'chess/game.c',
    'chess/movegen.c',
    'chess/notation.c',
    'chess/position.c',
    'cli/backendbench.c',
    'cli/benchmark.c',
    'cli/describenet.c',
    'cli/eval.c',
    'cli/help.c',
    'cli/notices.c',
    'cli/positions.c',
    'engine/engine.c',
    'engine/flags.c',
    'engine/option_table.c',
    'engine/options.c',
    'engine/settings.c',
    'engine/workshop.c',
    'mcts/backup.c',
    'mcts/collect.c',
    'mcts/contempt.c',
    'mcts/descend.c',
    'mcts/graph.c',
    'mcts/node.c',
    'mcts/report.c',
    'mcts/root.c',
    'mcts/search.c',
    'mcts/select.c',
    'mcts/stop.c',
    'mcts/temperature.c',
    'mcts/time_manager.c',
    'mcts/timekeeper.c',
    'mcts/worker.c',
    'net/builder.c',
    'net/describe.c',
    'net/discover.c',
    'net/format.c',
    'net/heads.c',
    'net/net.c',
    'net/plan.c',
    'net/planes.c',
    'net/policy.c',
    'net/tensor.c',
    'net/tower.c',
    'net/transformer.c',
    'net/weights_file.c',
    'uci/go.c',
    'uci/info.c',
    'uci/output.c',
    'uci/uci.c',
)
core_args = []

openblas = dependency('openblas', required: get_option('blas'))
if openblas.found()
    sources += files('backends/blas/blas.c')
    dependencies += openblas.partial_dependency(compile_args: true, includes: true).as_system()
    core_args += '-DHAVE_BLAS'
endif

# The kernels are one source, compiled for each instruction set. libs/simd/isa.c picks among them at run time.
kernel_source = files('backends/cpu/kernels/table.c')
instruction_sets = {'c': []}
if host_machine.cpu_family() == 'x86_64'
    instruction_sets += {'avx2': ['-mavx2', '-mfma'], 'avx512': ['-mavx512f', '-mavx512bw', '-mfma']}
endif
kernel_libraries = []
foreach isa, flags : instruction_sets
    kernel_libraries += static_library('kernels_' + isa, kernel_source, include_directories: includes,
        c_args: flags + ['-DSIMD_HEADER="simd/vec_@0@.h"'.format(isa), '-DKERNEL_TABLE=kernels_' + isa])
endforeach

core_library = static_library('core', libs_sources, sources, proto_sources[1], c_args: core_args,
                              include_directories: includes, dependencies: dependencies)
core = declare_dependency(sources: proto_sources[1], link_with: [core_library, proto_library] + kernel_libraries,
                          include_directories: includes, dependencies: dependencies)
