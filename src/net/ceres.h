// The input and the outputs of the Ceres engine's nets. Their policy has lc0's indices, so it needs nothing
// here. The layout, the formulas and the default settings are Ceres's.
#pragma once

#include "base/keys.h"
#include "net/planes.h"

// The input of one position has a row of numbers for each square, as the side to move sees the board.
enum { CERES_COLUMNS = 137, CERES_INPUT_SIZE = SQUARES * CERES_COLUMNS };

typedef struct CeresSettings {
    double value_temperature, value2_temperature; // Each divides the logits of one value head.
    double value2_share;                          // The second head's weight in the mix, from 0 to 1.
    // The nets are told how much value blunders will give away in the rest of the game: the opponent's
    // blunders, which favour the side to move, and its own.
    double their_blunders, our_blunders;
} CeresSettings;

// Reads the keys v1temp, v2temp, v2frac, blun_pos and blun_neg. An absent key gets Ceres's default.
bool ceres_read_settings(KeyList keys, CeresSettings *settings, Error *error);

// Each of these writes the CERES_INPUT_SIZE numbers of one position, from planes that were encoded as
// INPUT_CERES. A net that takes bytes takes them in hundredths.
void ceres_write_bytes(const InputPlanes *planes, const CeresSettings *settings, uint8_t *bytes);
void ceres_write_halves(const InputPlanes *planes, const CeresSettings *settings, uint16_t *halves);
void ceres_write_floats(const InputPlanes *planes, const CeresSettings *settings, float *floats);

// What the net gives for one position. All but `value` may be NULL, for a head that is absent or not wanted.
typedef struct CeresOutputs {
    const float *value, *value2; // Three logits each: win, draw and loss.
    const float *mlh;            // The plies left, in hundreds.
    const float *unc;            // How far a search would move the value, in either direction.
} CeresOutputs;

// For the side to move. `m` and `error` are 0 without their heads. An output that is NaN gives a NaN.
typedef struct CeresResult {
    float wl, d; // The chance of a win less that of a loss; the chance of a draw.
    float m;     // Plies left.
    float error; // The square of the error that the net expects in wl.
} CeresResult;

CeresResult ceres_result(CeresOutputs outputs, const CeresSettings *settings);
