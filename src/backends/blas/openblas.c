#include <cblas.h>
#include <stdio.h>

#include "backends/blas/vendor.h"
#include "os/library.h"

// clang-format off
#define OPENBLAS_FUNCTIONS(X) \
    X(cblas_sgemm) X(openblas_set_num_threads) X(openblas_get_corename) X(openblas_get_config)
// clang-format on

typedef struct OpenBlas {
    OPENBLAS_FUNCTIONS(LIBRARY_MEMBER)
} OpenBlas;

static OpenBlas openblas;

static bool load_openblas(OpenBlas *api, Error *error) {
    const LibrarySymbol symbols[] = {OPENBLAS_FUNCTIONS(LIBRARY_SYMBOL)};
    if (library_load(BY_SYSTEM("libopenblas.so.0", "libopenblas.dll"), "", symbols, COUNT_OF(symbols), error))
        return true;
    error_prefix(error, "install OpenBLAS (libopenblas0), or use the cpu backend");
    return false;
}

bool vendor_open(char *name, size_t size, Error *error) {
    if (!load_openblas(&openblas, error))
        return false;
    openblas.openblas_set_num_threads(1);
    snprintf(name, size, "OpenBLAS for %s", openblas.openblas_get_corename());
    return true;
}

void vendor_survey(Notifier lines) {
    OpenBlas api;
    Error error;
    notify(lines, "OpenBLAS: %s", load_openblas(&api, &error) ? api.openblas_get_config() : error.message);
}

void vendor_multiply(const Product *product, float kept) {
    openblas.cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, product->rows, product->outputs,
                         product->inputs, 1, product->in, (blasint)product->in_stride, product->weights,
                         (blasint)product->weight_stride, kept, product->out, (blasint)product->out_stride);
}
