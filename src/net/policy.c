#include "net/policy.h"

#include <stdlib.h>

static PolicyMove moves[POLICY_SIZE];
static uint16_t plain_index[SQUARES * SQUARES]; // By plain move.
static uint16_t queen_promotion_index[8][8];    // By from-file and to-file.
static Bitboard reach[SQUARES];

// The convolution head's plane for a move by so many files and ranks. -1 if neither a queen nor a knight
// moves like that.
static int plane_of(int files, int ranks) {
    static const int LINES[8][2] = {{0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}};
    static const int JUMPS[8][2] = {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}};
    const int distance = MAX(abs(files), abs(ranks));
    for (int i = 0; i < 8 && distance; i++) {
        if (files == LINES[i][0] * distance && ranks == LINES[i][1] * distance)
            return 7 * i + distance - 1;
        if (files == JUMPS[i][0] && ranks == JUMPS[i][1])
            return 56 + i;
    }
    return -1;
}

__attribute__((constructor)) static void fill_policy_tables(void) {
    int count = 0;
    for (int from = 0; from < SQUARES; from++) {
        for (int to = 0; to < SQUARES; to++) {
            const int plane = plane_of(file_of(to) - file_of(from), rank_of(to) - rank_of(from));
            if (plane < 0)
                continue;
            reach[from] |= square_bit(to);
            plain_index[move_make(from, to, MOVE_PLAIN)] = (uint16_t)count;
            moves[count++] = (PolicyMove){(uint8_t)from, (uint8_t)to, POLICY_PLAIN, (uint8_t)plane};
        }
    }
    for (int from = 0; from < 8; from++) {
        for (int to = MAX(from - 1, 0); to <= MIN(from + 1, 7); to++) {
            queen_promotion_index[from][to] = (uint16_t)count;
            for (int piece = POLICY_QUEEN; piece <= POLICY_BISHOP; piece++) {
                const int plane =
                    64 + 3 * (to - from + 1) + (piece + 2) % 3; // These planes go rook, bishop, queen.
                moves[count++] = (PolicyMove){(uint8_t)square_at(from, 6), (uint8_t)square_at(to, 7),
                                              (uint8_t)piece, (uint8_t)plane};
            }
        }
    }
}

const PolicyMove *policy_move(int index) {
    return &moves[index];
}

int policy_index(Move move, Orientation orientation) {
    const int from = orient_square(orientation, move_from(move));
    const int to = orient_square(orientation, move_to(move));
    if (move_is_promotion(move) && move_kind(move) != PROMOTE_KNIGHT)
        return queen_promotion_index[file_of(from)][file_of(to)] + PROMOTE_QUEEN - (int)move_kind(move);
    return plain_index[move_make(from, to, MOVE_PLAIN)];
}

// Every flip but the diagonal one is an exclusive or, which turns both squares of a move at once.
void policy_indices(const MoveList *list, Orientation orientation, uint16_t *indices) {
    const int both = orient_square(orientation, 0) * (1 + SQUARES);
    const int plain_end = orientation.flips & FLIP_DIAGONAL ? 0 : SQUARES * SQUARES;
    for (int i = 0; i < list->count; i++) {
        const int turned = list->moves[i] ^ both;
        indices[i] =
            turned < plain_end ? plain_index[turned] : (uint16_t)policy_index(list->moves[i], orientation);
    }
}

Bitboard policy_reach(int square) {
    return reach[square];
}
