# Meson's other way to look, by CMake, would take another architecture's cmocka.
cmocka = dependency('cmocka', method: 'pkg-config', required: get_option('tests'))
if not cmocka.found()
    subdir_done()
endif

# Each folder adds its C tests to unit_sources, which make one program, and its other targets to test_programs.
unit_sources = []
test_programs = []
subdir('support')
subdir('libs')
subdir('chess')
subdir('net')
subdir('backends/cpu')
subdir('backends/cuda')
subdir('backends/onnx')
subdir('mcts')
subdir('engine')
subdir('library')
subdir('selfplay')

test_programs += executable('unit', unit_sources, include_directories: 'support', link_with: api_library,
                            dependencies: [core, cmocka],
                            build_by_default: false)
if not is_windows
    test_programs += [label, train_kernels]
endif
alias_target('test-programs', test_programs)
