# Meson's other way to look, by CMake, would take another architecture's cmocka.
cmocka = dependency('cmocka', method: 'pkg-config', required: get_option('tests'))
if not cmocka.found()
    subdir_done()
endif

unit_sources = files(
    'unit/main.c',
    'unit/support.c',
    'unit/test_chess.c',
    'unit/test_contempt.c',
    'unit/test_kernels.c',
    'unit/test_keys.c',
    'unit/test_policy.c',
    'unit/test_search.c',
    'unit/test_synthetic.c',
    'unit/test_time.c',
)
test_programs = [executable('unit', unit_sources, dependencies: [core, cmocka], build_by_default: false)]

test_programs += executable('replay_records', 'selfplay/replay_records.c', dependencies: core, build_by_default: false)

if have_cudnn
    test_programs += executable('compile_kernels', 'gpu/compile_kernels.c', dependencies: core, build_by_default: false)
    # Its fibres switch stacks behind a sanitizer's back.
    test_programs += shared_library('standin',
        'standin/cards.c', 'standin/cublas.c', 'standin/cudnn.c', 'standin/fibres.c', 'standin/kernels.c',
        'standin/memory.c', 'standin/nvrtc.c', 'standin/streams.c', 'standin/warp.c',
        c_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()), '-fno-sanitize=all', '-O3',
                 cc.get_supported_arguments('-march=native')],
        include_directories: includes, dependencies: dependencies, build_by_default: false)
endif

if have_opencl and not is_windows
    test_programs += shared_library('opencl_layer', 'standin/opencl_layer.c', c_args: '-fno-sanitize=all',
                                    dependencies: dependencies, build_by_default: false)
endif

if not is_windows
    test_programs += [label, train_kernels]
    test_programs += shared_library('failing_malloc', 'failing_malloc.c', build_by_default: false)
endif

alias_target('test-programs', test_programs)
