#include <cblas.h>
#include <stdio.h>

#include "backends/blas/vendor.h"
#include "os/library.h"

// clang-format off
#define OPENBLAS_FUNCTIONS(X) \
    X(cblas_sgemm) X(openblas_set_num_threads) X(openblas_get_num_threads) X(openblas_get_corename) \
    X(openblas_get_config)
// clang-format on

typedef struct OpenBlas {
    OPENBLAS_FUNCTIONS(LIBRARY_MEMBER)
} OpenBlas;

// OpenBLAS has one count of threads for the whole process. The first user fills in the table and sets the
// count.
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static OpenBlas openblas;
static int users, threads_before;

static bool load_openblas(OpenBlas *api, Error *error) {
    const LibrarySymbol symbols[] = {OPENBLAS_FUNCTIONS(LIBRARY_SYMBOL)};
    if (library_load(BY_SYSTEM("libopenblas.so.0", "libopenblas.dll"), "", symbols, COUNT_OF(symbols), error))
        return true;
    error_prefix(error, "install OpenBLAS (libopenblas0), or use the cpu backend");
    return false;
}

bool vendor_open(char *name, size_t size, Error *error) {
    pthread_mutex_lock(&opening);
    const bool ok = users || load_openblas(&openblas, error);
    if (ok && users++ == 0) {
        threads_before = openblas.openblas_get_num_threads();
        openblas.openblas_set_num_threads(1);
    }
    pthread_mutex_unlock(&opening);
    if (ok)
        snprintf(name, size, "OpenBLAS for %s", openblas.openblas_get_corename());
    return ok;
}

void vendor_close(void) {
    pthread_mutex_lock(&opening);
    if (--users == 0)
        openblas.openblas_set_num_threads(threads_before);
    pthread_mutex_unlock(&opening);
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
