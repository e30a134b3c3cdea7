unit_sources += files('test_keys.c')
