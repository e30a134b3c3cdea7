// One harness for all CPU kernels: each instruction set and format must give what plain C gives in fp32, on
// the same random input, for sizes that fill vectors and sizes that do not, and must write nothing else.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "backends/cpu/convolution.h"
#include "base/random.h"
#include "unit.h"

enum { ARRAY = 1 << 18, MAX_ROWS = 70 };

// A case reads a, b and c, and writes `out`, all of which is compared.
typedef struct Arrays {
    float a[ARRAY], b[ARRAY], c[ARRAY], scratch[ARRAY], packed[5 * ARRAY], out[ARRAY];
    float factors[MAX_INT8_INPUTS], shifts[MAX_INT8_INPUTS];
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

// The tensor's weights are b.
static Matrix packed_in(Format format, const Kernels *kernels, Arrays *x, TensorKind kind, Shape shape) {
    const Tensor tensor = {kind, shape.outputs, shape.inputs, 0, x->b};
    Matrix full = matrix_layout(kernels, &tensor);
    full.words = memset(x->packed, 0, full.size * sizeof(float));
    full.balance = (Balance){x->factors, x->shifts};
    matrix_pack(&full, &tensor);
    if (format == FORMAT_FP32)
        return full;
    Matrix narrow = matrix_layout_as(&full, format, kernels);
    narrow.words = full.words + full.size;
    matrix_narrow(&narrow, &full, kernels, x->scratch);
    return narrow;
}

// `spread` is how far the balance is from doing nothing.
static void set_balance(Arrays *x, int inputs, float spread) {
    for (int i = 0; i < round_up(inputs, INT8_RUN); i++) {
        x->factors[i] = i < inputs ? (spread > 0 && i % 3 ? -1.0F : 1.0F) + spread * x->c[i] : 0;
        x->shifts[i] = i < inputs ? spread * x->c[i + 1] : 0;
    }
}

// As a dense layer uses the kernels: the input is a.
static void multiply_in(Format format, const Kernels *kernels, Arrays *x, Shape shape) {
    const Matrix matrix = packed_in(format, kernels, x, TENSOR_MATRIX, shape);
    float scales[MAX_ROWS];
    if (format != FORMAT_FP32)
        kernels->formats[format].narrow(x->a, shape.rows, shape.inputs, matrix.balance, x->scratch, scales);
    Product product = matrix_product(&matrix, 0, shape.rows);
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
    set_balance(x, shape.inputs, 0.3F);
    multiply_in(shape.format, kernels, x, shape);
}

// Up to 128 channels there are as many inputs as outputs, as in a tower.
static void run_convolution(const Kernels *kernels, Arrays *x, Shape shape) {
    shape.inputs = shape.outputs <= 128 ? shape.outputs : MIN(shape.inputs, 64);
    const Matrix matrix = packed_in(shape.format, kernels, x, TENSOR_FILTER, shape);
    const Convolution convolution = {kernels, &matrix, 1 + shape.rows % 5, x->scratch};
    for (int i = 0; i < convolution.count; i++)
        convolution_take(&convolution, i, x->a + i * SQUARES * shape.inputs);
    convolution_multiply(&convolution);
    for (int i = 0; i < convolution.count; i++) {
        Finish finish = finish_of(x, shape);
        finish.out += i * SQUARES * shape.outputs;
        finish.activation = shape.activation == ACTIVATION_RELU_SQUARED ? ACTIVATION_RELU : shape.activation;
        convolution_give(&convolution, i, finish);
    }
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

// The second of two heads. The bias reaches far into the softmax's tail.
static void run_attention(const Kernels *kernels, Arrays *x, Shape shape) {
    const int depth = shape.outputs + shape.outputs % 2 * (shape.rows % 2);
    float *bias = x->packed;
    for (int i = 0; i < SQUARES * SQUARES; i++)
        bias[i] = x->b[i] * (float)shape.inputs;
    const AttentionHead head = {x->a + depth, shape.rows % 3 ? bias : NULL, depth, 2 * depth, x->out + depth,
                                x->scratch};
    kernels->formats[depth % 2 ? FORMAT_FP32 : shape.format].attend(&head);
}

static void run_dot(const Kernels *kernels, Arrays *x, Shape shape) {
    x->out[0] = kernels->dot(x->a, x->b, shape.inputs);
}

// The tolerance is a share of 1 plus the result. For a layer in a narrow format it grows with the root of
// the inputs, too.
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
    {"convolution", run_convolution, FORMAT_FP32, 3e-4F},
    {"int16 convolution", run_convolution, FORMAT_INT16, 8e-3F},
    {"planes", run_planes, FORMAT_FP32, 1e-4F},
    {"board", run_board, FORMAT_FP32, 1e-4F},
    {"pool", run_pool, FORMAT_FP32, 1e-4F},
    {"excite", run_excite, FORMAT_FP32, 1e-4F},
    {"norm", run_norm, FORMAT_FP32, 1e-4F},
    {"gate", run_gate, FORMAT_FP32, 1e-4F},
    {"activate", run_activate, FORMAT_FP32, 1e-4F},
    {"attention", run_attention, FORMAT_FP32, 1e-4F},
    {"int16 attention", run_attention, FORMAT_INT16, 2e-3F},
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
    const bool grows = shape.format != FORMAT_FP32 && CASES[number].run != run_attention;
    const int terms = CASES[number].run == run_convolution ? shape.outputs : shape.inputs;
    const float tolerance = CASES[number].tolerance * (grows ? sqrtf((float)terms) : 1);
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

// A row times itself makes every sum as large as it can be, and with one sign. Only the first few inputs of
// each `period` are not zero: int8's rotation turns some of those patterns into flat rows, and others into a
// few peaks.
static void check_against_overflow(const Kernels *kernels, Arrays *x, int period, int first_count) {
    const Shape shape = {.rows = 6, .inputs = 3072, .outputs = 17};
    set_balance(x, shape.inputs, 0);
    for (Format format = FORMAT_INT16; format <= FORMAT_INT8; format++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            float expected = 0;
            for (int i = 0; i < shape.inputs * shape.outputs; i++) {
                const bool is_set = i % shape.inputs % period < first_count;
                x->a[i] = is_set ? 1000 : 0;
                x->b[i] = is_set ? (float)sign : 0;
                expected += i < shape.inputs ? x->a[i] * x->b[i] : 0;
            }
            multiply_in(format, kernels, x, shape);
            assert_float_equal(x->out[1], expected, 0.03F * fabsf(expected));
        }
    }
}

// Equal queries, keys and values do the same to both products of attention.
static void check_attention_against_overflow(const Kernels *kernels, Arrays *x) {
    for (int i = 0; i < 3 * SQUARES * MAX_INT16_HEAD_DEPTH; i++)
        x->a[i] = i < 3 * MAX_INT16_HEAD_DEPTH * (SQUARES - 1) ? 1 : 0.9F;
    kernels->formats[FORMAT_INT16].attend(
        &(AttentionHead){x->a, NULL, MAX_INT16_HEAD_DEPTH, MAX_INT16_HEAD_DEPTH, x->out, x->scratch});
    assert_float_equal(x->out[0], 1, 1e-3F);
}

static void compare_with_c(Isa isa) {
    static const int SIZES[] = {1, 3, 8, 15, 16, 17, 32, 47, 64, 80, 128, 129, 200};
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
    check_against_overflow(&kernels, &x, 1, 1);
    check_against_overflow(&kernels, &x, 3072, LINE);
    check_against_overflow(&kernels, &x, 2 * LINE, 1);
    check_attention_against_overflow(&kernels, &x);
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
TEST_ISA(neoni8mm, ISA_NEON_I8MM)
