#include "chess/attacks.h"

AttackTables attacks;

static Bitboard step(int square, int files, int ranks) {
    const int file = file_of(square) + files;
    const int rank = rank_of(square) + ranks;
    return file >= 0 && file < 8 && rank >= 0 && rank < 8 ? square_bit(square_at(file, rank)) : 0;
}

static Bitboard ray(int square, int files, int ranks, Bitboard occupied) {
    Bitboard reached = 0;
    for (int distance = 1; distance < 8 && !(reached & occupied); distance++)
        reached |= step(square, files * distance, ranks * distance);
    return reached;
}

static Bitboard both_rays(int square, int files, int ranks, Bitboard occupied) {
    return ray(square, files, ranks, occupied) | ray(square, -files, -ranks, occupied);
}

static void fill_direction(int square, int files, int ranks) {
    attacks.king[square] |= step(square, files, ranks);
    for (Bitboard ends = ray(square, files, ranks, 0); ends;) {
        const int end = pop_square(&ends);
        attacks.between[square][end] = ray(square, files, ranks, square_bit(end)) & ~square_bit(end);
        attacks.line[square][end] = both_rays(square, files, ranks, 0) | square_bit(square);
    }
}

__attribute__((constructor)) static void fill_attack_tables(void) {
    for (int square = 0; square < SQUARES; square++) {
        attacks.pawn[WHITE][square] = step(square, -1, 1) | step(square, 1, 1);
        attacks.pawn[BLACK][square] = step(square, -1, -1) | step(square, 1, -1);
        attacks.file[square] = both_rays(square, 0, 1, 0);
        attacks.diagonal[square] = both_rays(square, 1, 1, 0);
        attacks.antidiagonal[square] = both_rays(square, 1, -1, 0);
        for (int files = -2; files <= 2; files++) {
            for (int ranks = -2; ranks <= 2; ranks++) {
                const int distance_squared = files * files + ranks * ranks;
                if (distance_squared == 5)
                    attacks.knight[square] |= step(square, files, ranks);
                else if (distance_squared == 1 || distance_squared == 2)
                    fill_direction(square, files, ranks);
            }
        }
    }
    for (int file = 0; file < 8; file++)
        for (Bitboard inner = 0; inner < 64; inner++)
            attacks.along_rank[file][inner] = (uint8_t)both_rays(file, 1, 0, inner << 1);
}
