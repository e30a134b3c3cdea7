unit_sources += files('test_keys.c', 'test_paths.c', 'test_threads.c')
