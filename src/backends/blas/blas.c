#include "backends/blas/blas.h"

#include <string.h>

#include "backends/blas/vendor.h"
#include "backends/cpu/cpu.h"

static void (*activate)(float *values, ptrdiff_t count, Activation activation);

static void blas_survey(KeyList keys, Notifier lines) {
    (void)keys;
    vendor_survey(lines);
}

// Fills the output with the sum of the bias and the skip connection, of which there is at least one.
static void write_terms(const Product *p) {
    for (ptrdiff_t row = 0; row < p->rows; row++) {
        float *out = p->out + row * p->out_stride;
        const float *first = p->skip ? p->skip + row * p->skip_stride : p->bias;
        memcpy(out, first, (size_t)p->outputs * sizeof *out);
        if (p->skip && p->bias)
            for (int o = 0; o < p->outputs; o++)
                out[o] += p->bias[o];
    }
}

static void blas_product(const Product *p) {
    const bool has_terms = p->bias || p->skip;
    if (has_terms)
        write_terms(p);
    vendor_multiply(p, has_terms ? 1 : 0);
    if (p->activation != ACTIVATION_NONE)
        for (ptrdiff_t row = 0; row < p->rows; row++)
            activate(p->out + row * p->out_stride, p->outputs, p->activation);
}

static void choose_activation(void) {
    activate = kernels_for(isa_best()).activate;
}

static bool blas_open(Backend *backend, const BackendConfig *config, Error *error) {
    char name[64];
    if (!vendor_open(name, sizeof name, error))
        return false;

    Kernels kernels = kernels_for(isa_best());
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_activation);
    kernels.panel = 0; // BLAS wants the weights as one plain matrix.
    kernels.formats[FORMAT_FP32].product = blas_product;
    // A speed of 0 rules a format out.
    for (Format format = FORMAT_FP32; format < FORMAT_COUNT; format++)
        kernels.speeds[format] = format == FORMAT_FP32 ? 1 : 0;
    const bool ok = cpu_open_with(backend, config, &kernels, name, error);
    if (!backend->state) // Then blas_close() cannot tell that the library was opened.
        vendor_close();
    return ok;
}

static void blas_close(Backend *backend) {
    if (backend->state)
        vendor_close();
    cpu_close(backend);
}

const BackendOps blas_backend = {
    .name = "blas",
    .needs_net = true,
    .open = blas_open,
    .close = blas_close,
    .open_lane = cpu_open_lane,
    .close_lane = cpu_close_lane,
    .wait = cpu_wait,
    .survey = blas_survey,
};
