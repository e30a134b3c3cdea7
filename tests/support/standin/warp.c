// A warp's instructions. Where each lane's numbers lie is taken from CUTLASS (mma_traits_sm80.hpp and
// copy_traits_sm75.hpp), and in its notation, while the kernels follow the PTX manual: so one misreading
// cannot hide on both sides.
#include "warp.h"

#include "standin.h"

// A number is split into digits by `shape`, the first being the fastest, and each digit moves by its stride.
typedef struct Digits {
    int shape[3], stride[3];
} Digits;

// The place of a lane's value is the sum of those two. In a matrix, places run down the columns.
typedef struct Layout {
    Digits lane, value;
} Layout;

static const Layout HALVES_16X8 = {{{4, 8}, {32, 1}}, {{2, 2}, {16, 8}}};
static const Layout HALVES_8X8 = {{{4, 8}, {16, 1}}, {{2}, {8}}};
static const Layout HALVES_16X16 = {{{4, 8}, {32, 1}}, {{2, 2, 2}, {16, 8, 128}}};
static const Layout HALVES_8X16 = {{{4, 8}, {16, 1}}, {{2, 2}, {8, 64}}};
static const Layout BYTES_16X32 = {{{4, 8}, {64, 1}}, {{4, 2, 2}, {16, 8, 256}}};
static const Layout BYTES_8X32 = {{{4, 8}, {32, 1}}, {{4, 2}, {8, 128}}};

// In halves, into the 32 rows of 8 that the lanes point to.
static const Layout LOADED = {{{32}, {2}}, {{2, 4}, {1, 64}}};
static const Layout LOADED_TRANSPOSED = {{{4, 8}, {16, 1}}, {{2, 4}, {8, 64}}};

static int offset_of(const Digits *digits, int number) {
    int offset = 0;
    for (int i = 0; i < 3 && digits->shape[i]; i++) {
        offset += number % digits->shape[i] * digits->stride[i];
        number /= digits->shape[i];
    }
    return offset;
}

// A layout worked out for every lane and value, since kernels execute these by the million.
typedef struct Places {
    const Layout *layout;
    short at[LANES][16];
} Places;

static const Places *places_of(const Layout *layout) {
    static Places known[8];
    Places *places = known;
    while (places->layout && places->layout != layout)
        places++;
    for (int i = 0; !places->layout && i < LANES * 16; i++)
        places->at[i / 16][i % 16] =
            (short)(offset_of(&layout->lane, i / 16) + offset_of(&layout->value, i % 16));
    places->layout = layout;
    return places;
}

static void load(const WarpOperands *const lanes[LANES], const Layout *layout) {
    const Places *places = places_of(layout);
    for (int lane = 0; lane < LANES; lane++) {
        REQUIRE((uintptr_t)lanes[lane]->address % 16 == 0);
        for (int value = 0; value < 8; value++) {
            const int place = places->at[lane][value];
            ((uint16_t *)lanes[lane]->result)[value] =
                ((const uint16_t *)lanes[place / 8]->address)[place % 8];
        }
    }
}

// Floats hold every sum of 32 products of bytes exactly.
static float number_in(const unsigned *registers, int index, bool is_int8) {
    if (is_int8)
        return (int8_t)(registers[index / 4] >> 8 * (index % 4));
    return float_from_half((uint16_t)(registers[index / 2] >> 16 * (index % 2)));
}

static void multiply(const WarpOperands *const lanes[LANES], const Layout *of_a, const Layout *of_b,
                     int depth) {
    const WarpInstruction instruction = lanes[0]->instruction;
    const bool is_int8 = instruction == WARP_MMA_K32_INT8;
    const Places *places[] = {places_of(of_a), places_of(of_b), places_of(&HALVES_16X8)};
    float a[32 * 16];
    float b[32 * 8];
    float product[8 * 16] = {0};
    for (int lane = 0; lane < LANES; lane++) {
        for (int value = 0; value < depth / 2; value++)
            a[places[0]->at[lane][value]] = number_in(lanes[lane]->a, value, is_int8);
        for (int value = 0; value < depth / 4; value++)
            b[places[1]->at[lane][value]] = number_in(lanes[lane]->b, value, is_int8);
    }
    for (int column = 0; column < 8; column++)
        for (int k = 0; k < depth; k++)
            for (int row = 0; row < 16; row++)
                product[16 * column + row] +=
                    a[16 * k + row] * b[8 * k + column]; // NOLINT(clang-analyzer-core.*)
    for (int i = 0; i < LANES * 4; i++) {
        void *sums = lanes[i / 4]->result;
        const float term = product[places[2]->at[i / 4][i % 4]];
        const bool is_half = instruction == WARP_MMA_K16_HALF;
        if (is_int8)
            ((int32_t *)sums)[i % 4] += (int32_t)term;
        else
            standin_store(sums, (size_t)i % 4, is_half, standin_load(sums, (size_t)i % 4, is_half) + term);
    }
}

void warp_execute(const WarpOperands *const lanes[LANES]) {
    for (int lane = 0; lane < LANES; lane++)
        REQUIRE(lanes[lane]->instruction == lanes[0]->instruction);
    switch (lanes[0]->instruction) {
    case WARP_SYNC:
        break;
    case WARP_SHUFFLE:
        for (unsigned lane = 0; lane < LANES; lane++) {
            REQUIRE(lanes[lane]->b[0] < LANES);
            memcpy(lanes[lane]->result, lanes[lane ^ lanes[lane]->b[0]]->a, sizeof(unsigned));
        }
        break;
    case WARP_LOAD:
        load(lanes, &LOADED);
        break;
    case WARP_LOAD_TRANSPOSED:
        load(lanes, &LOADED_TRANSPOSED);
        break;
    case WARP_MMA_K8:
        multiply(lanes, &HALVES_16X8, &HALVES_8X8, 8);
        break;
    case WARP_MMA_K16:
    case WARP_MMA_K16_HALF:
        multiply(lanes, &HALVES_16X16, &HALVES_8X16, 16);
        break;
    case WARP_MMA_K32_INT8:
        multiply(lanes, &BYTES_16X32, &BYTES_8X32, 32);
        break;
    }
}
