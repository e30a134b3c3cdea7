// Plays varied games with a UCI engine as the teacher, and writes its judgements as V6 records.
//   label TEACHER FOLDER FIRST_GAME GAMES NODES [STUDENT_NET]
// A game's number is its random seed. A game that is in the folder already is skipped, so the same command
// resumes a run that was interrupted.
#include <stdlib.h>
#include <string.h>

#include "chess/fen.h"
#include "chess/movegen.h"
#include "chess/notation.h"
#include "os/files.h"
#include "selfplay/record.h"
#include "student.h"
#include "teacher.h"

enum { MAX_RECORDS = 400, SETUP_SIZE = 128 + 6 * MAX_RECORDS };
enum { OPENING_PLIES = 8, DETOUR_PLIES = 4, SETTLED_PLIES = 6 };

typedef struct Lesson {
    Teacher teacher;
    int nodes;
    Backend *student; // NULL if there is none.
    Random random;
    Game game;
    char setup[SETUP_SIZE];
    Record records[MAX_RECORDS];
    int count;
    int verdict; // The teacher's latest score outside a detour, in centipawns for White.
} Lesson;

// A third of the games start with pieces missing, so that the data has endings and unequal material.
static bool begin(Lesson *lesson, Error *error) {
    Position start;
    fen_parse(&(const char *){START_FEN}, &start, (Notifier){0}, error);
    const double absent_share =
        random_unit(&lesson->random) < 1 / 3.0 ? 0.8 * random_unit(&lesson->random) : 0;
    Bitboard kept = start.by_type[KING];
    // A white piece and the black one opposite it usually stay or go together.
    for (int square = 0; square < SQUARES / 2; square++) {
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
                    game_copy(&lesson->game, &bare, MAX_RECORDS, error);
    game_free(&bare);
    return ok;
}

// Centipawns as chances of a win and a draw. The curve is far flatter than the teacher's own, which is fitted
// to games of engines, and so gives the same certain win for any lead of a piece or more.
static Score score_of(int centipawns) {
    const float draw_margin = 120;
    const float scale = 200;
    const float win = 1 / (1 + expf((draw_margin - (float)centipawns) / scale));
    const float loss = 1 / (1 + expf((draw_margin + (float)centipawns) / scale));
    return (Score){win - loss, 1 - win - loss, 0};
}

// The best move gets half of the policy. The other half is divided among the best moves of the teacher's
// iterations, with more for the deeper ones.
static void write_record(Record *record, const Game *game, const Judgement *judgement) {
    const Position *position = game_position(game);
    const int iterations = judgement->iterations;
    record_position(record, game, FILL_NO);
    record->best_index = record->played_index = (uint16_t)record_index(position, judgement->best);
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

static bool happens(Lesson *lesson, double chance) {
    return random_unit(&lesson->random) < chance;
}

static bool can_go_on(const Lesson *lesson) {
    MoveList moves;
    generate_moves(game_position(&lesson->game), &moves);
    return moves.count && lesson->count < MAX_RECORDS && !game_is_drawn_by_rule(&lesson->game);
}

static bool judge(Lesson *lesson, Judgement *judgement, Error *error) {
    const Position *position = game_position(&lesson->game);
    if (!teacher_judge(&lesson->teacher, lesson->setup, position, lesson->nodes, judgement, error))
        return false;
    write_record(&lesson->records[lesson->count++], &lesson->game, judgement);
    return true;
}

static void advance(Lesson *lesson, Move move) {
    text_append(lesson->setup, SETUP_SIZE, " %s", move_to_uci(move, false).text);
    game_push(&lesson->game, move);
}

// A search spends most of its nodes a few doubtful moves away from good play. This plays such a line from the
// student's guesses, labels it, and takes it back.
static bool take_detour(Lesson *lesson, Move best, Error *error) {
    const size_t setup_length = strlen(lesson->setup);
    const int entries = lesson->game.count;
    for (int ply = 0; ply < DETOUR_PLIES && happens(lesson, 0.55); ply++) {
        Move guess;
        Judgement judgement;
        if (!student_guess(lesson->student, &lesson->game, ply ? NO_MOVE : best, &lesson->random, &guess,
                           error))
            return false;
        advance(lesson, guess);
        if (!can_go_on(lesson))
            break;
        if (!judge(lesson, &judgement, error))
            return false;
    }
    lesson->setup[setup_length] = 0;
    lesson->game.count = entries;
    return true;
}

// The teacher plays with some random moves mixed in, which gives lopsided positions. Some of these games go
// on to the mate; the others stop once they are decided.
static bool play_wildly(Lesson *lesson, Error *error) {
    const bool is_played_out = happens(lesson, lesson->student ? 0.5 : 0.15);
    const double slip_chance = 0.1 * random_unit(&lesson->random);
    for (int settled = 0; can_go_on(lesson) && (settled < SETTLED_PLIES || is_played_out);) {
        const Position *position = game_position(&lesson->game);
        Judgement judgement;
        if (!judge(lesson, &judgement, error))
            return false;
        lesson->verdict = position->side == WHITE ? judgement.centipawns : -judgement.centipawns;
        settled = abs(judgement.centipawns) >= 1000 ? settled + 1 : 0;
        MoveList moves;
        generate_moves(position, &moves);
        const bool slips = happens(lesson, lesson->count <= OPENING_PLIES ? 0.4 : slip_chance);
        advance(lesson,
                slips ? moves.moves[random_next(&lesson->random) % (uint64_t)moves.count] : judgement.best);
    }
    return true;
}

// The student chooses the opening, and the teacher plays on until the game is won or dead level.
static bool play_with_student(Lesson *lesson, Error *error) {
    for (int settled = 0; can_go_on(lesson) && settled < SETTLED_PLIES;) {
        const Position *position = game_position(&lesson->game);
        Judgement judgement;
        if (!judge(lesson, &judgement, error))
            return false;
        lesson->verdict = position->side == WHITE ? judgement.centipawns : -judgement.centipawns;
        const int lead = abs(judgement.centipawns);
        settled = lead >= 400 || (lead < 20 && position->clock >= 12) ? settled + 1 : 0;
        Move move = judgement.best;
        bool ok = false;
        if (lesson->game.count <= OPENING_PLIES)
            ok = student_guess(lesson->student, &lesson->game, NO_MOVE, &lesson->random, &move, error);
        else
            ok = take_detour(lesson, move, error);
        if (!ok)
            return false;
        advance(lesson, move);
    }
    return true;
}

static bool teach(Lesson *lesson, const char *path, Error *error) {
    const bool is_wild = !lesson->student || happens(lesson, 0.2);
    if (!begin(lesson, error) || !(is_wild ? play_wildly : play_with_student)(lesson, error))
        return false;
    if (!lesson->count)
        return true;
    records_conclude(lesson->records, lesson->count, (lesson->verdict >= 400) - (lesson->verdict <= -400),
                     true);
    return records_write(lesson->records, lesson->count, path, error);
}

static bool label(char **arguments, Error *error) {
    static Lesson lesson;
    int64_t numbers[3];
    for (int i = 0; i < COUNT_OF(numbers); i++)
        if (!text_to_integer(text_of(arguments[2 + i]), &numbers[i]) || numbers[i] < 0 ||
            numbers[i] > INT32_MAX)
            return FAIL(error, "'%s' is not a count", arguments[2 + i]);
    lesson.nodes = (int)MAX(numbers[2], 1);
    lesson.student = arguments[5] ? student_open(arguments[5], error) : NULL;
    bool ok = (lesson.student || !arguments[5]) && folder_make(arguments[1], error);
    if (!ok || !teacher_start(&lesson.teacher, arguments[0], error))
        return false;
    for (int64_t number = numbers[0]; ok && number < numbers[0] + numbers[1]; number++) {
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "%s/game_%09lld.gz", arguments[1], (long long)number);
        lesson.random.state = hash_mix((uint64_t)number);
        ok = path_is_file(path) || teach(&lesson, path, error);
    }
    teacher_stop(&lesson.teacher);
    backend_close(lesson.student);
    return ok;
}

int main(int argc, char **argv) {
    system_start();
    Error error = {.message = "usage: label TEACHER FOLDER FIRST_GAME GAMES NODES [STUDENT_NET]"};
    if ((argc == 6 || argc == 7) && label(argv + 1, &error))
        return 0;
    fprintf(stderr, "error: %s\n", error.message);
    return 1;
}
