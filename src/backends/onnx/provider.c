#include "backends/onnx/provider.h"

#include "os/system.h"

// The double quotes suit both a POSIX shell and Windows.
#define INSTALL_FOR_NVIDIA "pip install \"onnxruntime-gpu[cuda,cudnn]\""

const Provider PROVIDERS[PROVIDER_COUNT] = {
    {"onnx-cpu", "CPU", "pip install onnxruntime", .kind = PROVIDER_CPU},
    {"onnx-cuda", "CUDA", INSTALL_FOR_NVIDIA, .kind = PROVIDER_CUDA, .vendor = VENDOR_NVIDIA},
    {"onnx-trt", "Tensorrt", INSTALL_FOR_NVIDIA " \"tensorrt<11\"", .kind = PROVIDER_TENSORRT,
     .vendor = VENDOR_NVIDIA, .builds_engine = true},
    {"onnx-dml", "Dml", "pip install onnxruntime-directml (on Windows)", .kind = PROVIDER_DIRECTML,
     .wants_fixed_sizes = true},
    {"onnx-coreml", "CoreML", "brew install onnxruntime (on a Mac)", .kind = PROVIDER_COREML,
     .wants_fixed_sizes = true},
    {"onnx-rocm", "ROCM", "pip install onnxruntime-rocm", .kind = PROVIDER_ROCM, .vendor = VENDOR_AMD},
    {"onnx-migraphx", "MIGraphX", "pip install onnxruntime-migraphx", .kind = PROVIDER_MIGRAPHX,
     .vendor = VENDOR_AMD, .wants_fixed_sizes = true, .builds_engine = true},
};

const Provider *provider_for_machine(void) {
#ifdef __APPLE__
    return &PROVIDERS[PROVIDER_COREML];
#else
    const unsigned vendors = gpu_vendors();
    if (vendors & VENDOR_NVIDIA)
        return &PROVIDERS[PROVIDER_CUDA];
    if (BY_SYSTEM(vendors & VENDOR_AMD, vendors))
        return &PROVIDERS[BY_SYSTEM(PROVIDER_MIGRAPHX, PROVIDER_DIRECTML)];
    return &PROVIDERS[PROVIDER_CPU];
#endif
}
