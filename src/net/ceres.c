#include "net/ceres.h"

#include <math.h>
#include <string.h>

#include "base/half.h"

enum {
    // The columns before these say what stood on the square, with 13 for each position of the history: empty,
    // then our six kinds of men, then theirs.
    SLOT_COLUMNS = 1 + BOARD_PLANES,
    REPETITION_COLUMN = HISTORY_SLOTS * SLOT_COLUMNS, // One for each position of the history.
    CASTLING_COLUMN = 112,                            // Our h-side and a-side rights, then theirs.
    CLOCK_COLUMN = 116,
    DOUBLE_STEP_COLUMN = 118, // Column 117 is for a feature that Ceres leaves off, and stays 0.
    THEIR_BLUNDERS_COLUMN = 119,
    OUR_BLUNDERS_COLUMN = 120,
    RANK_COLUMN = 121,
    FILE_COLUMN = 129,
};

enum { ONE = 100, PLIES_PER_CLOCK_UNIT = 50, PLIES_PER_MLH_UNIT = 100 };

bool ceres_read_settings(KeyList keys, CeresSettings *settings, Error *error) {
    const double most_blunders = 2.54; // Ceres's limit, which fits a byte of hundredths.
    *settings = (CeresSettings){.value_temperature = 0.55,
                                .value2_temperature = 1.5,
                                .value2_share = 0.4,
                                .their_blunders = 0.03,
                                .our_blunders = 0.03};
    return keys_real(keys, "v1temp", 0.01, 100, &settings->value_temperature, error) &&
           keys_real(keys, "v2temp", 0.01, 100, &settings->value2_temperature, error) &&
           keys_real(keys, "v2frac", 0, 1, &settings->value2_share, error) &&
           keys_real(keys, "blun_pos", 0, most_blunders, &settings->their_blunders, error) &&
           keys_real(keys, "blun_neg", 0, most_blunders, &settings->our_blunders, error);
}

// Writes the columns that are alike for all squares, and zeroes the others.
static void write_common_row(const InputPlanes *planes, const CeresSettings *settings, uint8_t *row) {
    memset(row, 0, CERES_COLUMNS);
    for (int slot = 0; slot < HISTORY_SLOTS; slot++)
        if (planes->squares[STEP_PLANES * slot + BOARD_PLANES])
            row[REPETITION_COLUMN + slot] = ONE;
    for (int right = 0; right < 4; right++)
        if (planes->squares[CASTLING_PLANE + (right ^ 1)]) // In the planes, the a-side comes first.
            row[CASTLING_COLUMN + right] = ONE;
    row[CLOCK_COLUMN] = (uint8_t)(MIN((int)planes->clock, FIFTY_MOVE_PLIES) * ONE / PLIES_PER_CLOCK_UNIT);
    row[THEIR_BLUNDERS_COLUMN] = (uint8_t)lrint(settings->their_blunders * ONE);
    row[OUR_BLUNDERS_COLUMN] = (uint8_t)lrint(settings->our_blunders * ONE);
}

static void mark_squares(uint8_t *bytes, int column, Bitboard squares) {
    while (squares)
        bytes[pop_square(&squares) * CERES_COLUMNS + column] = ONE;
}

void ceres_write_bytes(const InputPlanes *planes, const CeresSettings *settings, uint8_t *bytes) {
    uint8_t common[CERES_COLUMNS];
    write_common_row(planes, settings, common);
    for (int square = 0; square < SQUARES; square++) {
        uint8_t *row = bytes + (ptrdiff_t)square * CERES_COLUMNS;
        memcpy(row, common, sizeof common);
        row[RANK_COLUMN + rank_of(square)] = ONE;
        row[FILE_COLUMN + file_of(square)] = ONE;
    }
    for (int slot = 0; slot < HISTORY_SLOTS; slot++) {
        Bitboard occupied = 0;
        for (int kind = 0; kind < BOARD_PLANES; kind++) {
            const Bitboard men = planes->squares[STEP_PLANES * slot + kind];
            mark_squares(bytes, SLOT_COLUMNS * slot + 1 + kind, men);
            occupied |= men;
        }
        mark_squares(bytes, SLOT_COLUMNS * slot, ~occupied);
    }
    mark_squares(bytes, DOUBLE_STEP_COLUMN, planes->squares[SIDE_PLANE]);
}

static uint16_t half_of_hundredths[UINT8_MAX + 1];

__attribute__((constructor)) static void fill_half_table(void) {
    for (int i = 0; i < COUNT_OF(half_of_hundredths); i++)
        half_of_hundredths[i] = half_from_float((float)i / ONE);
}

void ceres_write_halves(const InputPlanes *planes, const CeresSettings *settings, uint16_t *halves) {
    uint8_t bytes[CERES_INPUT_SIZE];
    ceres_write_bytes(planes, settings, bytes);
    for (int i = 0; i < CERES_INPUT_SIZE; i++)
        halves[i] = half_of_hundredths[bytes[i]];
}

void ceres_write_floats(const InputPlanes *planes, const CeresSettings *settings, float *floats) {
    uint8_t bytes[CERES_INPUT_SIZE];
    ceres_write_bytes(planes, settings, bytes);
    for (int i = 0; i < CERES_INPUT_SIZE; i++)
        floats[i] = (float)bytes[i] / ONE;
}

// Adds `share` of the softmax of one head's logits to the result.
static void add_value_head(CeresResult *result, const float *logits, double temperature, double share) {
    const float largest = fmaxf(logits[0], fmaxf(logits[1], logits[2]));
    const float win = expf((logits[0] - largest) / (float)temperature);
    const float draw = expf((logits[1] - largest) / (float)temperature);
    const float loss = expf((logits[2] - largest) / (float)temperature);
    const float scale = (float)share / (win + draw + loss);
    result->wl += scale * (win - loss);
    result->d += scale * draw;
}

// Unlike fmaxf(), it keeps a NaN, by which the caller knows that the net has overflowed.
static float at_least_zero(float value) {
    return value < 0 ? 0 : value;
}

CeresResult ceres_result(CeresOutputs outputs, const CeresSettings *settings) {
    CeresResult result = {0};
    const double value2_share = outputs.value2 ? settings->value2_share : 0;
    add_value_head(&result, outputs.value, settings->value_temperature, 1 - value2_share);
    if (outputs.value2)
        add_value_head(&result, outputs.value2, settings->value2_temperature, value2_share);
    if (outputs.mlh)
        result.m = at_least_zero(PLIES_PER_MLH_UNIT * *outputs.mlh);
    if (outputs.unc)
        result.error = at_least_zero(*outputs.unc) * at_least_zero(*outputs.unc);
    return result;
}
