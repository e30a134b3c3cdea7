#include "selfplay/results.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "chess/notation.h"
#include "chess/pgn.h"
#include "engine/output.h"
#include "os/clock.h"

// The path is absolute, for whoever reads it from a line or a checkpoint.
static bool make_folder(Results *results, const char *parent, Error *error) {
    char resolved[PATH_SIZE];
    if (!folder_make(parent, error))
        return false;
    if (system_absolute_path(parent, resolved) && strpbrk(resolved, "\r\n\t"))
        return FAIL(error, "the training folder's name has a line break or a tab");
    if (system_absolute_path(parent, resolved) && path_join(results->folder, resolved, "data-") &&
        path_append_random(results->folder) && system_make_folder(results->folder))
        return true;
    results->folder[0] = '\0';
    return FAIL(error, "cannot make a folder in %s: %s", parent, strerror(errno));
}

bool results_open(Results *results, const Players *players, Match *match, const char *parent,
                  Notifier notices, Error *error) {
    const SelfplaySettings *run = &players->common.selfplay;
    *results = (Results){.players = players,
                         .match = match,
                         .shows_progress = isatty(STDERR_FILENO),
                         .start_time = clock_ms()};
    monitor_init(&results->monitor);
    return (!run->pgn_file[0] || pgn_file_open(&results->pgn, run->pgn_file, notices, error)) &&
           (!run->is_training || make_folder(results, parent, error));
}

void results_close(Results *results) {
    pgn_file_close(&results->pgn);
    if (results->folder[0])
        rmdir(results->folder); // This does nothing unless the folder is empty.
    monitor_destroy(&results->monitor);
}

static const char *name_of(const Results *results, int player, Color color) {
    const BackendChoice *choice = &results->players->configs[player][color].settings.backend;
    if (strcmp(choice->weights, AUTODISCOVER) != 0)
        return choice->weights;
    return player ? "player2" : "player1";
}

static void format_pgn(const Results *results, const SelfGame *game, PgnText *pgn) {
    const char *result = (const char *[]){"0-1", "1/2-1/2", "1-0"}[game->outcome + 1];
    char date[16];
    char round[16];
    strftime(date, sizeof date, "%Y.%m.%d", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    snprintf(round, sizeof round, "%d", game->id + 1);
    const char *const tags[][2] = {
        {"Event", "Self-play"},
        {"Site", "?"},
        {"Date", date},
        {"Round", round},
        {"White", name_of(results, game->player1 != WHITE, WHITE)},
        {"Black", name_of(results, game->player1 != BLACK, BLACK)},
        {"Result", result},
        {"Termination", game->status == GAME_RESIGNED ? "adjudication" : "normal"}};
    for (int i = 0; i < COUNT_OF(tags); i++)
        pgn_write_tag(pgn, tags[i][0], tags[i][1]);
    pgn_write_line(pgn, &game->line, result);
}

// The checkpoint is told first where the game's text will be. Whoever resumes the game looks there, so a kill
// at any point leaves the game in the file exactly once.
static bool write_pgn(Results *results, SelfGame *game, Error *error) {
    if (pgn_file_holds(&results->pgn, game->pgn_trace))
        return pgn_file_sync(&results->pgn, error);
    PgnText pgn = {""};
    format_pgn(results, game, &pgn);
    monitor_enter(&results->monitor);
    game->pgn_trace = pgn_file_trace(&results->pgn, pgn.text);
    monitor_leave(&results->monitor);
    if (!checkpoint_end(game, error))
        return false;
    monitor_enter(&results->monitor);
    const bool ok = pgn_file_append(&results->pgn, pgn.text, error);
    monitor_leave(&results->monitor);
    return ok && pgn_file_sync(&results->pgn, error);
}

// lc0's fp_threshold: for a game that was played out, the threshold at which resigning would have given the
// wrong result.
static float false_positive_threshold(const SelfGame *game, bool by_wdl) {
    const ResignStats *resign_stats = &game->resign_stats;
    const float *chance = resign_stats->most_chance;
    if (by_wdl)
        return fmaxf(chance[(game->outcome + 2) % 3], chance[(game->outcome + 3) % 3]);
    if (game->outcome == OUTCOME_DRAW)
        return fminf(resign_stats->least_score[WHITE], resign_stats->least_score[BLACK]);
    return resign_stats->least_score[game->outcome == OUTCOME_WIN ? WHITE : BLACK];
}

// The client cuts this line up by byte offsets, so its order and its single blanks are fixed.
static void print_game(const Results *results, const SelfGame *game, const char *path) {
    char moves[6 * MAX_LINE_PLIES + 1] = "";
    for (int i = 0; i < game->line.count; i++)
        text_append(moves, sizeof moves, " %s", move_to_uci(game->line.moves[i], true).text);
    const FenText fen = fen_write(&game->line.start);
    const bool is_usual = strcmp(fen.text, START_FEN) == 0;
    if (!game->may_resign)
        output_line("resign_report fp_threshold %f",
                    false_positive_threshold(game, results->players->common.selfplay.resigns_by_wdl));
    output_line("gameready%s%s gameid %d play_start_ply %d player1 %s result %s%s%s%s%s",
                *path ? " trainingfile " : "", path, game->id, game->book_plies,
                game->player1 == WHITE ? "white" : "black",
                (const char *[]){"blackwon", "draw", "whitewon"}[game->outcome + 1], *moves ? " moves" : "",
                moves, is_usual ? "" : " from_fen ", is_usual ? "" : fen.text);
}

static int total_of(const MatchTotals *totals, PlayerOutcome outcome) {
    return totals->counts[WHITE][outcome] + totals->counts[BLACK][outcome];
}

// With the games that earlier processes played of the match.
static MatchTotals whole_totals(const Results *results) {
    MatchTotals totals = results->match->totals;
    for (Color color = WHITE; color <= BLACK; color++)
        for (int outcome = PLAYER_LOSS; outcome <= PLAYER_WIN; outcome++)
            totals.counts[color][outcome] += results->totals.counts[color][outcome];
    totals.playouts += results->totals.playouts;
    totals.searches += results->totals.searches;
    return totals;
}

static void print_status(const Results *results, bool is_final) {
    const MatchTotals totals = whole_totals(results);
    const int wins = total_of(&totals, PLAYER_WIN);
    const int losses = total_of(&totals, PLAYER_LOSS);
    const int draws = total_of(&totals, PLAYER_DRAW);
    const double score = (wins + draws / 2.0) / MAX(wins + draws + losses, 1);
    char line[512] = "";
    text_append(line, sizeof line, "tournamentstatus%s P1: +%d -%d =%d", is_final ? " final" : "", wins,
                losses, draws);
    if (score > 0)
        text_append(line, sizeof line, " Win: %.2f%%", 100 * score);
    if (score > 0 && score < 1)
        text_append(line, sizeof line, " Elo: %.2f", -400 * log10(1 / score - 1));
    if (wins + losses)
        text_append(line, sizeof line, " LOS: %.2f%%",
                    50 + 50 * erf((wins - losses) / sqrt(2.0 * (wins + losses))));
    for (Color color = WHITE; color <= BLACK; color++) {
        const int *counts = totals.counts[color];
        text_append(line, sizeof line, " P1-%c: +%d -%d =%d", "WB"[color], counts[PLAYER_WIN],
                    counts[PLAYER_LOSS], counts[PLAYER_DRAW]);
    }
    output_line("%s npm %f nodes %" PRId64 " moves %" PRId64, line,
                (double)totals.playouts / (double)MAX(totals.searches, 1), totals.playouts, totals.searches);
}

static bool write_training_file(const Results *results, SelfGame *game, char path[PATH_SIZE], Error *error) {
    char name[32];
    snprintf(name, sizeof name, "game_%06d.gz", game->id);
    records_conclude(game->records, self_game_record_count(game), game->outcome,
                     game->status == GAME_RESIGNED);
    return (path_join(path, results->folder, name) ||
            FAIL(error, "the training folder has too long a name")) &&
           checkpoint_file(game, path, error) &&
           records_write(game->records, self_game_record_count(game), path, error);
}

static void clear_progress(const Results *results) {
    if (results->shows_progress)
        fprintf(stderr, "\r%70s\r", "");
}

static bool add_to_match(Results *results, const SelfGame *game, Error *error) {
    monitor_enter(&results->monitor);
    const bool ok = match_add(results->match, game, error);
    monitor_leave(&results->monitor);
    return ok && match_sync(results->match, error);
}

// Writes the game to each file that it belongs in. `path` is then that of its training file, if it has one.
static bool store(Results *results, SelfGame *game, char path[PATH_SIZE], Error *error) {
    if (self_game_record_count(game) && !write_training_file(results, game, path, error))
        return false;
    if (results->pgn.path)
        return write_pgn(results, game, error);
    return !results->match->size || checkpoint_end(game, error);
}

static bool check_output(Error *error) {
    return !ferror(stdout) || FAIL(error, "cannot write to standard output");
}

// The checkpoint is deleted after all files are written, so that a full disk loses nothing, but before the
// game is reported. A kill between those two steps loses one report, where the other order would report a
// game twice.
bool results_add(Results *results, SelfGame *game, Error *error) {
    char path[PATH_SIZE] = "";
    const bool is_dropped = game->status == GAME_TOO_LONG;
    const bool is_counted = match_was_finished(results->match, game->id);
    if ((!is_dropped && !store(results, game, path, error)) ||
        (!is_counted && !add_to_match(results, game, error)) || !journal_remove(&game->journal, error))
        return false;
    if (is_dropped)
        return true;
    monitor_enter(&results->monitor);
    if (!is_counted)
        totals_add(&results->totals, game);
    clear_progress(results);
    output_begin_block();
    print_game(results, game, path);
    print_status(results, false);
    output_end_block();
    monitor_leave(&results->monitor);
    return check_output(error);
}

void results_show_progress(Results *results, int64_t moves) {
    if (!results->shows_progress)
        return;
    monitor_enter(&results->monitor);
    const double seconds = (clock_ms() - results->start_time) / 1000;
    const MatchTotals *own = &results->totals;
    const int games = total_of(own, PLAYER_WIN) + total_of(own, PLAYER_DRAW) + total_of(own, PLAYER_LOSS);
    if (seconds > results->last_progress + 0.5) {
        results->last_progress = seconds;
        clear_progress(results);
        fprintf(stderr, "%d games, %.0f games an hour, %.1f moves/s", games, 3600 * games / seconds,
                (double)moves / seconds);
    }
    monitor_leave(&results->monitor);
}

// In lc0's form: for each pairing, White's wins, losses and draws.
static bool write_summary(const Results *results, const char *path, Error *error) {
    const MatchTotals totals = whole_totals(results);
    PgnText summary = {""};
    for (int white = 0; white < 2; white++) {
        const int *counts = totals.counts[white ? BLACK : WHITE];
        text_append(summary.text, sizeof summary.text, "\n");
        pgn_write_tag(&summary, "White", name_of(results, white, WHITE));
        pgn_write_tag(&summary, "Black", name_of(results, !white, BLACK));
        text_append(summary.text, sizeof summary.text, "[Results \"%d %d %d\"]\n",
                    counts[white ? PLAYER_LOSS : PLAYER_WIN], counts[white ? PLAYER_WIN : PLAYER_LOSS],
                    counts[PLAYER_DRAW]);
    }
    const int descriptor = file_open_to_append(path, error);
    if (descriptor < 0)
        return false;
    const bool ok = file_append(descriptor, summary.text, strlen(summary.text), path, error);
    return (close(descriptor) == 0 || FAIL(error, "cannot write %s: %s", path, strerror(errno))) && ok;
}

bool results_conclude(Results *results, Error *error) {
    const char *summary = results->players->common.selfplay.summary_file;
    clear_progress(results);
    print_status(results, true);
    return check_output(error) && (!*summary || write_summary(results, summary, error)) &&
           match_end(results->match, error);
}
