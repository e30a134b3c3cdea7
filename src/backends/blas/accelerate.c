// Apple's BLAS, which is part of macOS. Its two functions are declared here and not taken from Apple's
// header, so that this file builds with an SDK from before macOS 15, and can be checked without any.
#include <stdio.h>
#include <stdlib.h>

#include "backends/blas/vendor.h"
#include "os/library.h"

static const char FRAMEWORK[] = "/System/Library/Frameworks/Accelerate.framework/Accelerate";

enum { CBLAS_ROW_MAJOR = 101, CBLAS_NO_TRANSPOSE = 111, BLAS_THREADING_SINGLE_THREADED = 1 };

typedef struct Accelerate {
    // Under this name it is the standard CBLAS function, with 32-bit sizes, in every version of macOS.
    void (*cblas_sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                        const float *a, int a_stride, const float *b, int b_stride, float beta, float *c,
                        int c_stride);
    int (*BLASSetThreading)(unsigned threading); // For the calling thread. NULL before macOS 15.
} Accelerate;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER; // The table is filled once, under this.
static Accelerate accelerate;

static bool load_accelerate(Accelerate *api, Error *error) {
    // Before macOS 15 this is the only control of its threads, and it must precede the first product.
    setenv("VECLIB_MAXIMUM_THREADS", "1", true);
    library_load(FRAMEWORK, "", (LibrarySymbol[]){LIBRARY_SYMBOL(BLASSetThreading)}, 1, &(Error){0});
    return library_load(FRAMEWORK, "", (LibrarySymbol[]){LIBRARY_SYMBOL(cblas_sgemm)}, 1, error);
}

bool vendor_open(char *name, size_t size, Error *error) {
    snprintf(name, size, "Accelerate");
    pthread_mutex_lock(&opening);
    const bool ok = accelerate.cblas_sgemm || load_accelerate(&accelerate, error);
    pthread_mutex_unlock(&opening);
    return ok;
}

void vendor_close(void) {
}

void vendor_survey(Notifier lines) {
    Accelerate api;
    Error error;
    notify(lines, "Accelerate: %s", load_accelerate(&api, &error) ? "found" : error.message);
}

void vendor_multiply(const Product *product, float kept) {
    if (accelerate.BLASSetThreading)
        accelerate.BLASSetThreading(BLAS_THREADING_SINGLE_THREADED);
    accelerate.cblas_sgemm(CBLAS_ROW_MAJOR, CBLAS_NO_TRANSPOSE, CBLAS_NO_TRANSPOSE, product->rows,
                           product->outputs, product->inputs, 1, product->in, (int)product->in_stride,
                           product->weights, (int)product->weight_stride, kept, product->out,
                           (int)product->out_stride);
}
