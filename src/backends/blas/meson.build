if is_macos
    have_blas = not get_option('blas').disabled()
    blas_vendor = 'accelerate.c'
else
    openblas = dependency('openblas', required: get_option('blas'))
    have_blas = openblas.found()
    blas_vendor = 'openblas.c'
    if have_blas
        dependencies += openblas.partial_dependency(compile_args: true, includes: true).as_system()
    endif
endif

features.set('HAVE_BLAS', have_blas)
if have_blas
    sources += files('blas.c', blas_vendor)
endif
