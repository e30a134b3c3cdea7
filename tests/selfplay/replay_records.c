// Plays a game of V6 records from the start position again, and compares each with what we would write of its
// position: replay_records FILE
#include <stdio.h>
#include <zlib.h>

#include "chess/movegen.h"
#include "selfplay/record.h"

static bool has_same_position(const Record *ours, const Record *theirs) {
    bool same = memcmp(ours, theirs, offsetof(Record, probabilities)) == 0 &&
                memcmp(ours->planes, theirs->planes, offsetof(Record, marks) - offsetof(Record, planes)) == 0;
    for (int i = 0; i < POLICY_SIZE; i++)
        same &= (ours->probabilities[i] < 0) == (theirs->probabilities[i] < 0);
    return same;
}

static Move move_of_index(const Position *position, int index) {
    MoveList moves;
    generate_moves(position, &moves);
    for (int i = 0; i < moves.count; i++)
        if (record_index(position, moves.moves[i]) == index)
            return moves.moves[i];
    return NO_MOVE;
}

int main(int argc, char **argv) {
    gzFile file = argc == 2 ? gzopen(argv[1], "rb") : NULL;
    Game start = {0};
    Game game = {0};
    Error error;
    bool ok = file && game_parse(&start, "startpos", (Notifier){0}, &error) &&
              game_copy(&game, &start, MAX_GAME_PLIES, &error);
    for (Record theirs, ours; ok && gzfread(&theirs, sizeof theirs, 1, file) == 1;) {
        record_position(&ours, &game, FILL_NO);
        const Move move = move_of_index(game_position(&game), theirs.played_index);
        ok = has_same_position(&ours, &theirs) && move != NO_MOVE;
        if (ok)
            game_push(&game, move);
    }
    printf("%d records agree\n", game.count - 1);
    gzclose(file);
    game_free(&start);
    game_free(&game);
    return !ok;
}
