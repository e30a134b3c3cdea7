unit_sources += files('test_api.c')

if not is_windows and not is_macos
    test_programs += executable('many_engines', 'many_engines.c', include_directories: '../../src/library',
                                link_with: shared_leeward, dependencies: dependency('threads'), build_by_default: false)
endif
