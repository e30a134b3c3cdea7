#include "backends/blas/blas.h"

#include <cblas.h>
#include <string.h>

#include "backends/cpu/cpu.h"
#include "os/library.h"

// clang-format off
#define OPENBLAS_FUNCTIONS(X) \
    X(cblas_sgemm) X(openblas_set_num_threads) X(openblas_get_corename) X(openblas_get_config)
// clang-format on

typedef struct OpenBlas {
    OPENBLAS_FUNCTIONS(LIBRARY_MEMBER)
} OpenBlas;

static OpenBlas openblas;
static void (*activate)(float *values, ptrdiff_t count, Activation activation);

static bool load_openblas(OpenBlas *api, Error *error) {
    const LibrarySymbol symbols[] = {OPENBLAS_FUNCTIONS(LIBRARY_SYMBOL)};
    if (library_load(BY_SYSTEM("libopenblas.so.0", "libopenblas.dll"), "", symbols, COUNT_OF(symbols), error))
        return true;
    error_prefix(error, "install OpenBLAS (libopenblas0), or use the cpu backend");
    return false;
}

static void blas_survey(KeyList keys, Notifier lines) {
    (void)keys;
    OpenBlas api;
    Error error;
    notify(lines, "OpenBLAS: %s", load_openblas(&api, &error) ? api.openblas_get_config() : error.message);
}

static void blas_product(const Product *p) {
    const bool has_terms = p->bias || p->skip;
    for (ptrdiff_t row = 0; has_terms && row < p->rows; row++) {
        float *out = p->out + row * p->out_stride;
        memcpy(out, p->skip ? p->skip + row * p->skip_stride : p->bias, (size_t)p->outputs * sizeof *out);
        for (int o = 0; p->skip && p->bias && o < p->outputs; o++)
            out[o] += p->bias[o];
    }
    openblas.cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, p->rows, p->outputs, p->inputs, 1, p->in,
                         (blasint)p->in_stride, p->weights, (blasint)p->weight_stride, has_terms ? 1 : 0,
                         p->out, (blasint)p->out_stride);
    for (ptrdiff_t row = 0; p->activation != ACTIVATION_NONE && row < p->rows; row++)
        activate(p->out + row * p->out_stride, p->outputs, p->activation);
}

static bool blas_open(Backend *backend, const BackendConfig *config, Error *error) {
    if (!load_openblas(&openblas, error))
        return false;
    openblas.openblas_set_num_threads(1); // Each search thread calls it, and `Threads` must bound them all.
    char name[64] = "";
    text_append(name, sizeof name, "OpenBLAS for %s", openblas.openblas_get_corename());

    Kernels kernels = kernels_for(isa_best());
    activate = kernels.activate;
    kernels.panel = 0;
    kernels.formats[FORMAT_FP32].product = blas_product;
    for (Format format = FORMAT_FP32; format < FORMAT_COUNT; format++)
        kernels.speeds[format] = format == FORMAT_FP32 ? 1 : 0;
    return cpu_open_with(backend, config, &kernels, name, error);
}

const BackendOps blas_backend = {
    .name = "blas",
    .needs_net = true,
    .open = blas_open,
    .close = cpu_close,
    .open_lane = cpu_open_lane,
    .close_lane = cpu_close_lane,
    .wait = cpu_wait,
    .survey = blas_survey,
};
