if have_cudnn
    test_programs += executable('compile_kernels', 'compile_kernels.c', dependencies: core, build_by_default: false)
endif
