// The 1858 moves that a policy head scores. The tables are filled before main() runs.
#pragma once

#include "net/planes.h"

enum { POLICY_SIZE = 1858, POLICY_PLANES = 73 };

// The piece of a promotion, in the order of the policy's indices and of the attention head's outputs. A
// knight promotion counts as a plain move.
typedef enum { POLICY_QUEEN, POLICY_ROOK, POLICY_BISHOP, POLICY_PLAIN } PolicyPromotion;

typedef struct PolicyMove {
    uint8_t from, to; // As the net sees the board.
    uint8_t promotion;
    uint8_t plane; // Where the convolution head puts its logit, on the from-square.
} PolicyMove;

const PolicyMove *policy_move(int index);
int policy_index(Move move, Orientation orientation);
void policy_indices(const MoveList *list, Orientation orientation, uint16_t *indices);

// Where a queen or a knight could go from the square, on an empty board.
Bitboard policy_reach(int square);
