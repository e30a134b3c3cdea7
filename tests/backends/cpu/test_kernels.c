// One harness for all CPU kernels: each instruction set and format must give what plain C gives in fp32, on
// the same random input, for sizes that fill vectors and sizes that do not, and must write nothing else.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "backends/cpu/matrix.h"
#include "base/random.h"
#include "unit.h"

enum { ARRAY = 1 << 18, MAX_ROWS = 70 };

// A case reads a, b and c, and writes `out`, all of which is compared.
typedef struct Arrays {
    float a[ARRAY], b[ARRAY], c[ARRAY], scratch[ARRAY], packed[2 * ARRAY], out[ARRAY];
    InputPlanes planes;
} Arrays;

typedef struct Shape {
    int rows, inputs, outputs;
    Activation activation;
    Format format;
} Shape;

typedef void Case(const Kernels *kernels, Arrays *x, Shape shape);

static Finish finish_of(Arrays *x, Shape shape) {
    return (Finish){x->b + 3, x->c + 1, x->out + 1, shape.activation};
}

// As a dense layer uses the kernels: the weights are b, and the input a.
static void multiply_in(Format format, const Kernels *kernels, Arrays *x, Shape shape) {
    const Tensor tensor = {TENSOR_MATRIX, shape.outputs, shape.inputs, 0, x->b};
    Matrix full = matrix_layout(kernels, &tensor);
    Matrix narrow = matrix_layout_as(&full, format);
    full.words = memset(x->packed, 0, (full.size + narrow.size) * sizeof(float));
    narrow.words = full.words + full.size;
    matrix_pack(&full, &tensor);
    RowScale scales[MAX_ROWS];
    if (format != FORMAT_FP32) {
        matrix_narrow(&narrow, &full, kernels);
        kernels->formats[format].narrow(x->a, shape.rows, shape.inputs, x->scratch, scales);
    }
    Product product = matrix_product(format == FORMAT_FP32 ? &full : &narrow, 0, shape.rows);
    product.in = format == FORMAT_FP32 ? x->a : x->scratch;
    product.row_scales = scales;
    product.bias = shape.rows % 2 ? x->c : NULL;
    product.skip = shape.rows % 3 ? x->c + 7 : NULL;
    product.out = x->out + 1;
    product.out_stride++;
    product.activation = shape.activation;
    kernels->formats[format].product(&product);
}

static void run_product(const Kernels *kernels, Arrays *x, Shape shape) {
    multiply_in(shape.format, kernels, x, shape);
}

// In int16, the points are widened again to be compared.
static void run_winograd_in(const Kernels *kernels, Arrays *x, Shape shape) {
    const int channels = shape.outputs;
    const int stride = WINOGRAD_TILES * round_up(channels, 16) + 5;
    const float scale = kernels->winograd_in(x->a, channels, shape.format,
                                             shape.format == FORMAT_FP32 ? x->out : x->scratch, stride);
    for (int point = 0; point < WINOGRAD_POINTS && shape.format == FORMAT_INT16; point++) {
        for (int i = 0; i < WINOGRAD_TILES * channels; i++) {
            int16_t number;
            const float *row =
                x->scratch + point * stride + i / channels * narrow_stride(FORMAT_INT16, channels);
            memcpy(&number, (const char *)row + i % channels * sizeof number, sizeof number);
            x->out[point * stride + i] = (float)number * scale * winograd_gain(point);
        }
    }
}

static void run_winograd_out(const Kernels *kernels, Arrays *x, Shape shape) {
    kernels->winograd_out(x->a, WINOGRAD_TILES * shape.outputs + 5, shape.outputs, 0.7F, finish_of(x, shape));
}

static void run_planes(const Kernels *kernels, Arrays *x, Shape shape) {
    kernels->planes(&x->planes, x->a, shape.rows % 2 ? 3 : 1, shape.outputs, finish_of(x, shape));
}

static void run_board(const Kernels *kernels, Arrays *x, Shape shape) {
    kernels->board(&x->planes, x->a, shape.outputs, finish_of(x, shape));
}

static void run_pool(const Kernels *kernels, Arrays *x, Shape shape) {
    kernels->pool(x->a, shape.outputs, x->out);
}

static void run_excite(const Kernels *kernels, Arrays *x, Shape shape) {
    kernels->excite(x->a, x->b, shape.outputs, finish_of(x, shape));
}

static void run_norm(const Kernels *kernels, Arrays *x, Shape shape) {
    kernels->norm(x->a, shape.rows, shape.outputs, x->c, 1e-3F, finish_of(x, shape));
}

static void run_gate(const Kernels *kernels, Arrays *x, Shape shape) {
    kernels->gate(x->a, x->c, shape.outputs, finish_of(x, shape));
}

static void run_activate(const Kernels *kernels, Arrays *x, Shape shape) {
    for (int i = 0; i < shape.outputs; i++)
        x->out[i] = x->a[i] * (float)shape.inputs; // Far into both tails, too.
    kernels->activate(x->out, shape.outputs, shape.activation);
}

static void run_softmax(const Kernels *kernels, Arrays *x, Shape shape) {
    for (int i = 0; i < SQUARES * SQUARES; i++)
        x->out[i] = x->a[i] * (float)shape.inputs;
    kernels->softmax(x->out);
}

static void run_dot(const Kernels *kernels, Arrays *x, Shape shape) {
    x->out[0] = kernels->dot(x->a, x->b, shape.inputs);
}

// The tolerance is a share of 1 plus the result. In a narrow format it grows with the root of the inputs,
// too.
static const struct {
    const char *name;
    Case *run;
    Format format;
    float tolerance;
} CASES[] = {
    {"product", run_product, FORMAT_FP32, 1e-4F},
    {"bf16 product", run_product, FORMAT_BF16, 8e-3F},
    {"int16 product", run_product, FORMAT_INT16, 3e-4F},
    {"int8 product", run_product, FORMAT_INT8, 3e-2F},
    {"winograd_in", run_winograd_in, FORMAT_FP32, 1e-4F},
    {"int16 winograd_in", run_winograd_in, FORMAT_INT16, 2e-3F},
    {"winograd_out", run_winograd_out, FORMAT_FP32, 1e-4F},
    {"planes", run_planes, FORMAT_FP32, 1e-4F},
    {"board", run_board, FORMAT_FP32, 1e-4F},
    {"pool", run_pool, FORMAT_FP32, 1e-4F},
    {"excite", run_excite, FORMAT_FP32, 1e-4F},
    {"norm", run_norm, FORMAT_FP32, 1e-4F},
    {"gate", run_gate, FORMAT_FP32, 1e-4F},
    {"activate", run_activate, FORMAT_FP32, 1e-4F},
    {"softmax", run_softmax, FORMAT_FP32, 1e-4F},
    {"dot", run_dot, FORMAT_FP32, 1e-4F},
};

static void fill(Arrays *x, Random *random) {
    for (int i = 0; i < ARRAY; i++) {
        x->a[i] = (float)(2 * random_unit(random) - 1);
        x->b[i] = (float)(2 * random_unit(random) - 1);
        x->c[i] = (float)(2 * random_unit(random) - 1);
    }
    for (int plane = 0; plane < INPUT_PLANES; plane++) {
        const Bitboard some = random_next(random);
        x->planes.squares[plane] = plane >= 104 ? ALL_SQUARES : some & (some >> 7) & (some << 19);
    }
    x->planes.clock = 7;
}

static void check_case(int number, const Kernels *kernels, Arrays *x, Shape shape) {
    static float expected[ARRAY];
    const Kernels reference = kernels_for(ISA_C);
    memcpy(x->out, x->c, sizeof x->out);
    CASES[number].run(&reference, x, shape);
    memcpy(expected, x->out, sizeof expected);
    memcpy(x->out, x->c, sizeof x->out);
    shape.format = CASES[number].format;
    CASES[number].run(kernels, x, shape);
    const bool grows = CASES[number].run == run_product && shape.format != FORMAT_FP32;
    const float tolerance = CASES[number].tolerance * (grows ? sqrtf((float)shape.inputs) : 1);
    // Most of the array must be untouched, which is quicker to see by the block.
    for (int block = 0; block < ARRAY; block += 256) {
        const bool is_same =
            memcmp((void *)(x->out + block), (void *)(expected + block), 256 * sizeof(float)) == 0;
        for (int at = block; at < block + 256 && !is_same; at++)
            if (!(fabsf(x->out[at] - expected[at]) <= tolerance * (1 + fabsf(expected[at]))))
                fail_msg("%s, %d rows, %d inputs, %d outputs, activation %d: [%d] is %g, not %g",
                         CASES[number].name, shape.rows, shape.inputs, shape.outputs, shape.activation, at,
                         x->out[at], expected[at]);
    }
}

// Equal numbers make every product as large as it can be, and with one sign.
static void check_against_overflow(const Kernels *kernels, Arrays *x) {
    const Shape shape = {.rows = 6, .inputs = 3000, .outputs = 17};
    for (Format format = FORMAT_INT16; format <= FORMAT_INT8; format++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            for (int i = 0; i < shape.inputs * shape.outputs; i++) {
                x->a[i] = 1000;
                x->b[i] = (float)sign;
            }
            multiply_in(format, kernels, x, shape);
            assert_float_equal(x->out[1], 3e6F * (float)sign, 3e4F);
        }
    }
}

static void compare_with_c(Isa isa) {
    static const int SIZES[] = {1, 3, 8, 15, 16, 17, 32, 47, 64, 80, 129, 200};
    static Arrays x;
    if (!isa_is_supported(isa))
        skip();
    const Kernels kernels = kernels_for(isa);
    Random random = {1};
    fill(&x, &random);
    for (int round = 0; round < 4 * COUNT_OF(SIZES); round++) {
        Shape shape = {.rows = 1 + (int)(random_next(&random) % MAX_ROWS), .outputs = SIZES[round / 4]};
        shape.inputs = SIZES[random_next(&random) % COUNT_OF(SIZES)];
        shape.activation = (Activation)(random_next(&random) % ACTIVATION_COUNT);
        for (int i = 0; i < COUNT_OF(CASES); i++)
            check_case(i, &kernels, &x, shape);
    }
    check_against_overflow(&kernels, &x);
}

#define TEST_ISA(name, isa)                                                                                  \
    TEST(name##_kernels_agree_with_the_reference) {                                                          \
        compare_with_c(isa);                                                                                 \
    }

TEST_ISA(c, ISA_C)
TEST_ISA(avx2, ISA_AVX2)
TEST_ISA(avxvnni, ISA_AVX_VNNI)
TEST_ISA(avx512, ISA_AVX512)
TEST_ISA(avx512vnni, ISA_AVX512_VNNI)
TEST_ISA(avx512bf16, ISA_AVX512_BF16)
TEST_ISA(neon, ISA_NEON)
TEST_ISA(neondot, ISA_NEON_DOT)
