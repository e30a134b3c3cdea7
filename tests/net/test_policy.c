#include "net/policy.h"
#include "unit.h"

// The sums are those of lc0's two maps, with each move's offset weighted by its index.
TEST(policy_maps_have_lc0s_checksums) {
    uint64_t convolution = 0;
    uint64_t attention = 0;
    for (int index = 0; index < POLICY_SIZE; index++) {
        const PolicyMove *move = policy_move(index);
        const int offset = move->promotion == POLICY_PLAIN
                               ? 64 * move->from + move->to
                               : 4096 + 24 * file_of(move->from) + 3 * file_of(move->to) + move->promotion;
        convolution += (uint64_t)(index + 1) * (uint64_t)(64 * move->plane + move->from);
        attention += (uint64_t)(index + 1) * (uint64_t)offset;
    }
    assert_int_equal(convolution, 4043441348ULL);
    assert_int_equal(attention, 4853305122ULL);
}

TEST(black_moves_are_mirrored) {
    const Move e7e5 = move_make(square_at(FILE_E, 6), square_at(FILE_E, 4), MOVE_PLAIN);
    const Move e2d1r = move_make(square_at(FILE_E, 1), square_at(FILE_D, 0), PROMOTE_ROOK);
    assert_int_equal(policy_index(e7e5, (Orientation){BLACK, 0}), 322);
    assert_int_equal(policy_index(e2d1r, (Orientation){BLACK, 0}), 1826);
}
