unit_sources += files('test_contempt.c', 'test_search.c', 'test_time.c')
