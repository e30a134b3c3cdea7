// A CLBlast that copies its matrices to the host and multiplies there. It is for Oclgrind, which would spend
// nearly all its time interpreting the real one's kernels. Oclgrind checks that the copies are within bounds.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdlib.h>

static float *fetch(cl_command_queue queue, cl_mem buffer, size_t offset, size_t count) {
    float *copy = malloc(count * sizeof *copy);
    if (!copy || clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset * sizeof *copy, count * sizeof *copy,
                                     copy, 0, NULL, NULL) != CL_SUCCESS)
        abort();
    return copy;
}

// Only in the form that the engine uses: C = alpha A B', by rows, with no gaps.
CLBlastStatusCode CLBlastSgemmStridedBatched(
    const CLBlastLayout layout, const CLBlastTranspose a_transpose, const CLBlastTranspose b_transpose,
    const size_t m, const size_t n, const size_t k, const float alpha, cl_mem a_buffer, const size_t a_offset,
    const size_t a_ld, const size_t a_stride, cl_mem b_buffer, const size_t b_offset, const size_t b_ld,
    const size_t b_stride, const float beta, cl_mem c_buffer, const size_t c_offset, const size_t c_ld,
    const size_t c_stride, const size_t batch_count, cl_command_queue *queue, cl_event *event) {
    if (layout != CLBlastLayoutRowMajor || a_transpose != CLBlastTransposeNo ||
        b_transpose != CLBlastTransposeYes || beta != 0 || a_ld != k || b_ld != k || c_ld != n ||
        a_stride != m * k || b_stride != n * k || c_stride != m * n || c_buffer == a_buffer)
        return CLBlastNotImplemented;
    float *a = fetch(*queue, a_buffer, a_offset, batch_count * a_stride);
    float *b = fetch(*queue, b_buffer, b_offset, batch_count * b_stride);
    float *c = fetch(*queue, c_buffer, c_offset, batch_count * c_stride);
    for (size_t row = 0; row < batch_count * m; row++) {
        for (size_t column = 0; column < n; column++) {
            float sum = 0;
            for (size_t i = 0; i < k; i++)
                sum += a[row * k + i] * b[row / m * b_stride + column * k + i];
            c[row * n + column] = alpha * sum;
        }
    }
    const cl_int status = clEnqueueWriteBuffer(*queue, c_buffer, CL_TRUE, c_offset * sizeof *c,
                                               batch_count * c_stride * sizeof *c, c, 0, NULL, event);
    free(a);
    free(b);
    free(c);
    return (CLBlastStatusCode)status;
}

// The engine looks these two up, but does not call them in these tests.
static void refuse(void) {
    abort();
}
void refuse_half(void) __asm__("CLBlastHgemmStridedBatched") __attribute__((alias("refuse")));
void refuse_parameters(void) __asm__("CLBlastOverrideParameters") __attribute__((alias("refuse")));
