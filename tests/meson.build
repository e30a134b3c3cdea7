cmocka = dependency('cmocka', required: get_option('tests'))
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
    'unit/test_time.c',
)
test_programs = [executable('unit', unit_sources, dependencies: [core, cmocka], build_by_default: false)]

alias_target('test-programs', test_programs)
