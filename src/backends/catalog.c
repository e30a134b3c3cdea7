#include "backends/catalog.h"

#include "backends/blas/blas.h"
#include "backends/compose/compose.h"
#include "backends/cpu/cpu.h"
#include "backends/cuda/cuda_backends.h"
#include "backends/onnx/onnx.h"
#include "backends/opencl/opencl.h"
#include "backends/random.h"
#include "backends/trivial.h"
#include "build_features.h"

static const BackendOps *const BACKENDS[] = {
#ifdef HAVE_CUDA
    &cuda_auto_backend,
    &cuda_backend,
    &cuda_fp16_backend,
#endif
#ifdef HAVE_CUDNN
    &cudnn_auto_backend,
    &cudnn_backend,
    &cudnn_fp16_backend,
#endif
#ifdef HAVE_OPENCL
    &opencl_backend,
#endif
    &cpu_backend,
#ifdef HAVE_BLAS
    &blas_backend,
#endif
    &onnx_backends[PROVIDER_TENSORRT],
    &onnx_backends[PROVIDER_CUDA],
    &onnx_backends[PROVIDER_MIGRAPHX],
    &onnx_backends[PROVIDER_ROCM],
    &onnx_backends[PROVIDER_DIRECTML],
    &onnx_backends[PROVIDER_COREML],
    &onnx_backends[PROVIDER_CPU],
    &multiplexing_backend,
    &roundrobin_backend,
    &demux_backend,
    &check_backend,
    &simulated_gpu_backend,
    &random_backend,
    &trivial_backend,
};

// lc0's other backends for the processor. They compute what `cpu` does, so it stands in for them.
static const char *const CPU_ALIASES[] = {"eigen", "onednn"};

// The backends that a build leaves out when it lacks their headers.
static const struct {
    const char *family, *needs;
    bool has_precisions; // It also goes by its name with "-auto" and with "-fp16".
} OPTIONAL_BACKENDS[] = {
    {"cuda", "the CUDA toolkit, 12 or 13", true},
    {"cudnn", "the CUDA toolkit and cuDNN 9", true},
    {"opencl", "ocl-icd-opencl-dev and libclblast-dev", false},
    {"blas", "libopenblas-dev", false},
};

const BackendOps *backend_at(int index) {
    return index < COUNT_OF(BACKENDS) ? BACKENDS[index] : NULL;
}

const char *backend_name_at(int index) {
    if (index == 0)
        return AUTO_BACKEND;
    if (index <= COUNT_OF(BACKENDS))
        return BACKENDS[index - 1]->name;
    const int alias = index - 1 - COUNT_OF(BACKENDS);
    return alias < COUNT_OF(CPU_ALIASES) ? CPU_ALIASES[alias] : NULL;
}

const BackendOps *backend_named(Text name, Error *error) {
    char known[512] = "";
    for (int i = 0; i < COUNT_OF(BACKENDS); i++) {
        if (text_is(name, BACKENDS[i]->name))
            return BACKENDS[i];
        text_append(known, sizeof known, "%s%s", i ? ", " : "", BACKENDS[i]->name);
    }
    for (int i = 0; i < COUNT_OF(CPU_ALIASES); i++)
        if (text_is(name, CPU_ALIASES[i]))
            return &cpu_backend;
    error_set(error, "this build has no backend '%.*s'; it has %s", TEXT_ARGS(name), known);
    for (int i = 0; i < COUNT_OF(OPTIONAL_BACKENDS); i++) {
        Text rest = name;
        if (!text_strip_prefix(&rest, OPTIONAL_BACKENDS[i].family))
            continue;
        const bool is_precision = text_is(rest, "-auto") || text_is(rest, "-fp16");
        if (!rest.length || (is_precision && OPTIONAL_BACKENDS[i].has_precisions))
            error_set(error, "this build has no backend '%.*s'; install %s, and build again", TEXT_ARGS(name),
                      OPTIONAL_BACKENDS[i].needs);
    }
    return NULL;
}

const char *const AUTO_GPU_BACKENDS[] = {"cuda-auto", "opencl", NULL};

const BackendOps *first_gpu_backend(void) {
    for (const char *const *name = AUTO_GPU_BACKENDS; *name; name++) {
        const BackendOps *ops = backend_named(text_of(*name), &(Error){0});
        if (ops && ops->gpu_memory(ops))
            return ops;
    }
    return NULL;
}

void backends_report_missing(Notifier lines) {
    Error error;
    for (int i = 0; i < COUNT_OF(OPTIONAL_BACKENDS); i++)
        if (!backend_named(text_of(OPTIONAL_BACKENDS[i].family), &error))
            notify(lines, "%s", error.message);
}
