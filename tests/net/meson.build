unit_sources += files('test_policy.c', 'test_synthetic.c')
