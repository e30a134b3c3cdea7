unit_sources += files('test_streams.c')
