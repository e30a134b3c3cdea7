unit_sources += files('test_kernels.c')
