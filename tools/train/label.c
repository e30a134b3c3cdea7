// Plays varied games with a UCI engine as the teacher, and writes its judgements as V6 records.
//   label TEACHER FOLDER FIRST_GAME GAMES NODES
// A game's number seeds it, and a game that is in the folder already is skipped, so a run can be repeated.
#include <stdlib.h>

#include "chess/fen.h"
#include "chess/movegen.h"
#include "chess/notation.h"
#include "os/files.h"
#include "selfplay/record.h"
#include "teacher.h"

enum { MAX_PLIES = 240, DECIDED_CENTIPAWNS = 1000, DECIDED_PLIES = 6, SETUP_SIZE = 128 + 6 * MAX_PLIES };

typedef struct Lesson {
    Random random;
    Game game;
    char setup[SETUP_SIZE];
    Record records[MAX_PLIES];
    int count;
} Lesson;

// A third of the games start without some of the men, for endings and for material that is not level.
static bool begin(Lesson *lesson, Error *error) {
    Position start;
    fen_parse(&(const char *){START_FEN}, &start, (Notifier){0}, error);
    const double absent_share =
        random_unit(&lesson->random) < 1 / 3.0 ? 0.8 * random_unit(&lesson->random) : 0;
    Bitboard kept = start.by_type[KING];
    for (int square = 0; square < SQUARES / 2; square++) { // As a rule, a man goes with its opposite.
        const bool stays = random_unit(&lesson->random) >= absent_share;
        const bool differs = random_unit(&lesson->random) < absent_share / 6;
        kept |= (stays ? square_bit(square) : 0) | (stays != differs ? square_bit(square ^ 56) : 0);
    }
    for (int type = 0; type < PIECE_TYPES; type++)
        start.by_type[type] &= kept;
    start.by_color[WHITE] &= kept;
    start.by_color[BLACK] &= kept;
    start.castling_rooks &= kept;
    snprintf(lesson->setup, SETUP_SIZE, "fen %s moves", fen_write(&start).text);
    lesson->count = 0;
    Game bare = {0};
    const bool ok = game_parse(&bare, lesson->setup, (Notifier){0}, error) &&
                    game_copy(&lesson->game, &bare, MAX_PLIES, error);
    game_free(&bare);
    return ok;
}

// Far wider than the teacher's own chances, which are those of engines, and the same for any lead of a piece.
static Score score_of(int centipawns) {
    const float draw_margin = 120;
    const float scale = 200;
    const float win = 1 / (1 + expf((draw_margin - (float)centipawns) / scale));
    const float loss = 1 / (1 + expf((draw_margin + (float)centipawns) / scale));
    return (Score){win - loss, 1 - win - loss, 0};
}

// The best move gets half of the policy. The rest goes to each iteration's choice, the deeper the more.
static void write_record(Record *record, const Game *game, const Judgement *judgement, Move played) {
    const Position *position = game_position(game);
    const int iterations = judgement->iterations;
    record_position(record, game, FILL_NO);
    record->best_index = (uint16_t)record_index(position, judgement->best);
    record->played_index = (uint16_t)record_index(position, played);
    record->probabilities[record->best_index] = iterations ? 0.5F : 1;
    for (int i = 0; i < iterations; i++) {
        const int index = record_index(position, judgement->best_by_iteration[i]);
        const float share = (float)(i + 1) / (float)(iterations * (iterations + 1));
        record->probabilities[index] = fminf(record->probabilities[index] + share, 1);
    }
    const Score score = score_of(judgement->centipawns);
    record->root_q = record->best_q = record->played_q = score.wl;
    record->root_d = record->best_d = record->played_d = score.d;
    record->net_q = record->net_d = record->net_m = NAN;
    record->visits = 1;
}

// A search meets many positions after bad moves, so some moves are random, and more of the first ones.
static bool play(Lesson *lesson, Teacher *teacher, int nodes, Error *error) {
    const bool is_played_out = random_unit(&lesson->random) < 0.15;
    const double slip_chance = 0.1 * random_unit(&lesson->random);
    for (int decided = 0; lesson->count < MAX_PLIES && (decided < DECIDED_PLIES || is_played_out);) {
        const Position *position = game_position(&lesson->game);
        MoveList moves;
        Judgement judgement;
        generate_moves(position, &moves);
        if (!moves.count || game_is_drawn_by_rule(&lesson->game))
            break;
        if (!teacher_judge(teacher, lesson->setup, position, nodes, &judgement, error))
            return false;
        const bool slips = random_unit(&lesson->random) < (lesson->count < 8 ? 0.4 : slip_chance);
        const Move move =
            slips ? moves.moves[random_next(&lesson->random) % (uint64_t)moves.count] : judgement.best;
        write_record(&lesson->records[lesson->count++], &lesson->game, &judgement, move);
        decided = abs(judgement.centipawns) >= DECIDED_CENTIPAWNS ? decided + 1 : 0;
        text_append(lesson->setup, SETUP_SIZE, " %s", move_to_uci(move, false).text);
        game_push(&lesson->game, move);
    }
    return true;
}

// The result is the teacher's last verdict.
static bool save(Lesson *lesson, const char *path, Error *error) {
    if (!lesson->count)
        return true;
    const Record *last = &lesson->records[lesson->count - 1];
    const int outcome = (last->root_q > 0.8F) - (last->root_q < -0.8F);
    records_conclude(lesson->records, lesson->count, last->black_to_move ? -outcome : outcome, true);
    return records_write(lesson->records, lesson->count, path, error);
}

static bool label(char **arguments, Error *error) {
    static Lesson lesson;
    int64_t numbers[3];
    for (int i = 0; i < COUNT_OF(numbers); i++)
        if (!text_to_integer(text_of(arguments[2 + i]), &numbers[i]) || numbers[i] < 0 ||
            numbers[i] > INT32_MAX)
            return FAIL(error, "'%s' is not a count", arguments[2 + i]);
    Teacher teacher;
    bool ok = folder_make(arguments[1], error);
    if (!ok || !teacher_start(&teacher, arguments[0], error))
        return false;
    for (int64_t number = numbers[0]; ok && number < numbers[0] + numbers[1]; number++) {
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "%s/game_%09lld.gz", arguments[1], (long long)number);
        lesson.random.state = hash_mix((uint64_t)number);
        ok = path_is_file(path) ||
             (begin(&lesson, error) && play(&lesson, &teacher, (int)MAX(numbers[2], 1), error) &&
              save(&lesson, path, error));
    }
    teacher_stop(&teacher);
    return ok;
}

int main(int argc, char **argv) {
    system_start();
    Error error = {"usage: label TEACHER FOLDER FIRST_GAME GAMES NODES"};
    if (argc == 6 && label(argv + 1, &error))
        return 0;
    fprintf(stderr, "error: %s\n", error.message);
    return 1;
}
