unit_sources += files('unit.c', 'unit_main.c')

if have_cudnn
    # Its fibres switch stacks behind a sanitizer's back.
    test_programs += shared_library('standin',
        'standin/cards.c', 'standin/cublas.c', 'standin/cudnn.c', 'standin/fibres.c', 'standin/kernels.c',
        'standin/memory.c', 'standin/nvrtc.c', 'standin/product.c', 'standin/streams.c', 'standin/warp.c',
        c_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()), '-fno-sanitize=all', '-O3',
                 cc.get_supported_arguments('-march=native', '-ffp-contract=fast')],
        include_directories: includes, dependencies: dependencies, build_by_default: false)
endif

if have_opencl and not is_windows and not is_macos
    test_programs += shared_library('opencl_layer', 'standin/opencl_layer.c', c_args: '-fno-sanitize=all',
                                    dependencies: dependencies, build_by_default: false)
    opencl = cc.find_library('OpenCL', required: false)
    test_programs += shared_module('host_clblast', 'standin/host_clblast.c', c_args: '-fno-sanitize=all',
                                   dependencies: [dependencies, opencl], build_by_default: false)
endif

if not is_windows and not is_macos
    test_programs += shared_library('failing_malloc', 'failing_malloc.c', build_by_default: false)
endif
