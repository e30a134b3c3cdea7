if not is_windows
    test_programs += shared_library('runtime_double', 'runtime_double.c', c_args: '-fno-sanitize=all',
                                    include_directories: includes, dependencies: dependencies, build_by_default: false)
endif
