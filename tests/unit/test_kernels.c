// One harness for all CPU kernels: each instruction set must give what plain C gives, on the same random
// input, for sizes that fill vectors and sizes that do not, and must write nothing else.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "backends/cpu/program.h"
#include "base/random.h"
#include "unit.h"

enum { ARRAY = 1 << 18 };

// A case reads a, b and c, and writes `out`, all of which is compared.
typedef struct Arrays {
    float a[ARRAY], b[ARRAY], c[ARRAY], scratch[ARRAY], out[ARRAY];
    InputPlanes planes;
} Arrays;

typedef struct Shape {
    int rows, inputs, outputs;
    Activation activation;
} Shape;

typedef void Case(const Kernels *kernels, Arrays *x, Shape shape);

static Finish finish_of(Arrays *x, Shape shape) {
    return (Finish){x->b + 3, x->c + 1, x->out + 1, shape.activation};
}

static void run_product(const Kernels *kernels, Arrays *x, Shape shape) {
    const int panel = kernels->panel;
    for (int i = 0; i < shape.inputs; i++)
        for (int o = 0; o < shape.outputs; o++)
            x->scratch[(o / panel * shape.inputs + i) * panel + o % panel] = x->b[o * shape.inputs + i];
    Product product = packed_product(kernels, x->scratch, shape.rows, shape.inputs, shape.outputs);
    product.in = x->a;
    product.bias = shape.rows % 2 ? x->c : NULL;
    product.skip = shape.rows % 3 ? x->c + 7 : NULL;
    product.out = x->out + 1;
    product.out_stride++;
    product.activation = shape.activation;
    kernels->product(&product);
}

static void run_winograd_in(const Kernels *kernels, Arrays *x, Shape shape) {
    kernels->winograd_in(x->a, shape.outputs, x->out, WINOGRAD_TILES * shape.outputs + 5);
}

static void run_winograd_out(const Kernels *kernels, Arrays *x, Shape shape) {
    kernels->winograd_out(x->a, WINOGRAD_TILES * shape.outputs + 5, shape.outputs, finish_of(x, shape));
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

static const struct {
    const char *name;
    Case *run;
} CASES[] = {
    {"product", run_product},
    {"winograd_in", run_winograd_in},
    {"winograd_out", run_winograd_out},
    {"planes", run_planes},
    {"board", run_board},
    {"pool", run_pool},
    {"excite", run_excite},
    {"norm", run_norm},
    {"gate", run_gate},
    {"activate", run_activate},
    {"softmax", run_softmax},
    {"dot", run_dot},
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

static void compare_with_c(Isa isa) {
    static const int SIZES[] = {1, 3, 8, 15, 16, 17, 32, 47, 64, 80, 129, 200};
    static Arrays x;
    static float expected[ARRAY];
    if (!isa_is_supported(isa))
        skip();
    Random random = {1};
    fill(&x, &random);
    for (int round = 0; round < 4 * COUNT_OF(SIZES); round++) {
        const Shape shape = {1 + (int)(random_next(&random) % 70),
                             SIZES[random_next(&random) % COUNT_OF(SIZES)], SIZES[round / 4],
                             (Activation)(random_next(&random) % ACTIVATION_COUNT)};
        for (int i = 0; i < COUNT_OF(CASES); i++) {
            memcpy(x.out, x.c, sizeof x.out);
            CASES[i].run(kernels_for(ISA_C), &x, shape);
            memcpy(expected, x.out, sizeof expected);
            memcpy(x.out, x.c, sizeof x.out);
            CASES[i].run(kernels_for(isa), &x, shape);
            for (int at = 0; at < ARRAY; at++)
                if (!(fabsf(x.out[at] - expected[at]) <= 1e-4F * (1 + fabsf(expected[at]))))
                    fail_msg("%s, %d rows, %d inputs, %d outputs, activation %d: [%d] is %g, not %g",
                             CASES[i].name, shape.rows, shape.inputs, shape.outputs, shape.activation, at,
                             (double)x.out[at], (double)expected[at]);
        }
    }
}

TEST(avx2_kernels_agree_with_c) {
    compare_with_c(ISA_AVX2);
}

TEST(avx512_kernels_agree_with_c) {
    compare_with_c(ISA_AVX512);
}
