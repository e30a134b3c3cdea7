features = configuration_data()

sources += files(
    'accuracy.c',
    'backend.c',
    'catalog.c',
    'compose/check.c',
    'compose/children.c',
    'compose/demux.c',
    'compose/multiplexing.c',
    'compose/roundrobin.c',
    'compose/simulated_gpu.c',
    'cpu/balance.c',
    'cpu/calibration.c',
    'cpu/convolution.c',
    'cpu/cost.c',
    'cpu/cpu.c',
    'cpu/execute.c',
    'cpu/kernels.c',
    'cpu/matrix.c',
    'cpu/precision.c',
    'cpu/program.c',
    'cpu/ranking.c',
    'cpu/results.c',
    'cpu/spread.c',
    'cpu/variant.c',
    'gpu/bare_products.c',
    'gpu/candidates.c',
    'gpu/context.c',
    'gpu/device.c',
    'gpu/execute.c',
    'gpu/lane.c',
    'gpu/open.c',
    'gpu/pipeline.c',
    'gpu/plan/plan.c',
    'gpu/plan/planner.c',
    'gpu/plan/products.c',
    'gpu/plan/row_shape.c',
    'gpu/plan/rows.c',
    'gpu/plan/slots.c',
    'gpu/plan/tower.c',
    'gpu/race/int8_layers.c',
    'gpu/race/int8_ranking.c',
    'gpu/race/race.c',
    'gpu/race/racer.c',
    'gpu/race/record.c',
    'gpu/race/steps.c',
    'gpu/race/tuning.c',
    'gpu/race/wire.c',
    'gpu/reference.c',
    'gpu/refine.c',
    'gpu/rules.c',
    'gpu/transfer.c',
    'gpu/trial.c',
    'gpu/weights.c',
    'hardware.c',
    'math/winograd_filter.c',
    'net_source.c',
    'onnx/availability.c',
    'onnx/card.c',
    'onnx/engine_build.c',
    'onnx/engine_cache.c',
    'onnx/evaluator.c',
    'onnx/locate.c',
    'onnx/onnx.c',
    'onnx/provider.c',
    'onnx/provider_options.c',
    'onnx/runtime.c',
    'onnx/self_test.c',
    'onnx/session.c',
    'onnx/setup.c',
    'onnx/tensors.c',
    'random.c',
    'registry.c',
    'sample_positions.c',
    'samples.c',
    'trivial.c',
    'verify.c',
)

subdir('cpu/kernels')

# Vendors' libraries are opened at run time, so the build needs their headers only.
subdir('blas')

headers = {}
foreach vendor : ['opencl', 'nvidia']
    flags = []
    foreach folder : get_option(vendor + '_include')
        flags += ['-isystem', folder]
    endforeach
    headers += {vendor: declare_dependency(compile_args: flags)}
    features.set_quoted(vendor.to_upper() + '_LIBRARY_FOLDERS', (is_windows ? ';' : ':').join([''] + get_option(vendor + '_libdirs')))
endforeach

# In the order that stands in for their includes.
gpu_kernels = files(
    '../net/activation.h',
    'math/winograd.h',
    'gpu/kernels/layout.h',
    'gpu/kernels/common.cl',
    'math/activations.h',
    'math/winograd_lines.h',
    'gpu/kernels/attention.cl',
    'gpu/kernels/input.cl',
    'gpu/kernels/pointwise.cl',
    'gpu/kernels/product.cl',
    'gpu/kernels/results.cl',
    'gpu/kernels/row.cl',
    'gpu/kernels/winograd.cl',
    'gpu/kernels/tower.cl',
)
embed = [python, files('../../tools/embed_source.py')]

have_opencl = cc.has_header('CL/cl.h', dependencies: headers['opencl'], required: get_option('opencl'))
have_opencl = have_opencl and cc.has_header('clblast_c.h', dependencies: headers['opencl'], required: get_option('opencl'))
features.set('HAVE_OPENCL', have_opencl)
if have_opencl
    dependencies += headers['opencl']
    sources += files('opencl/cards.c', 'opencl/compile.c', 'opencl/device.c', 'opencl/opencl.c', 'opencl/tune.c')
    sources += custom_target(input: ['opencl/dialect.cl', gpu_kernels], output: 'opencl_source.c',
                             command: [embed, 'OPENCL_KERNEL_SOURCE', '@OUTPUT@', '@INPUT@'])
endif

have_cuda = true
foreach header : ['cuda.h', 'nvrtc.h', 'cublasLt.h']
    have_cuda = have_cuda and cc.has_header(header, dependencies: headers['nvidia'], required: get_option('cuda'))
endforeach
have_cudnn = have_cuda and cc.has_header('cudnn.h', dependencies: headers['nvidia'], required: get_option('cudnn'))
features.set('HAVE_CUDA', have_cuda)
features.set('HAVE_CUDNN', have_cudnn)
if have_cuda
    dependencies += headers['nvidia']
    sources += files('cuda/compile.c', 'cuda/cuda_backends.c', 'cuda/device.c', 'cuda/driver.c', 'cuda/multiply.c',
                     'cuda/stream.c', 'cuda/toolkit.c')
    sources += custom_target(input: ['cuda/kernels/dialect.cl', gpu_kernels, 'cuda/kernels/tensor_cores.cl',
                                     'cuda/kernels/tensor_attention.cl', 'cuda/kernels/tensor_product.cl'],
                             output: 'cuda_source.c',
                             command: [embed, 'CUDA_KERNEL_SOURCE', '@OUTPUT@', '@INPUT@'])
endif
if have_cudnn
    sources += files('cuda/convolve.c')
endif
