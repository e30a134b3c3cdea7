#include "cli/position_input.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "chess/movegen.h"
#include "chess/notation.h"

const char *input_path(const Settings *settings) {
    return strcmp(settings->study.pgn, "-") == 0 ? "" : settings->study.pgn;
}

PgnStream *input_open_games(const Settings *settings, bool main_line_only, Notifier notifier, Error *error) {
    const char *path = input_path(settings);
    PgnStream *stream = pgn_stream_open(*path ? path : NULL, main_line_only, notifier, error);
    if (!stream)
        error_prefix(error, "cannot read %s", *path ? path : "standard input");
    return stream;
}

bool position_input_open(PositionInput *input, const Settings *settings, bool adds_fen, Notifier notifier,
                         Error *error) {
    *input = (PositionInput){.path = input_path(settings),
                             .chess960 = settings->display.chess960,
                             .adds_fen = adds_fen || settings->study.pgn[0],
                             .notifier = notifier};
    if (settings->study.pgn[0]) {
        input->game = &input->games.game;
        input->games.stream = input_open_games(settings, true, notifier, error);
        return input->games.stream != NULL;
    }
    struct stat status;
    if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode))
        input->size = status.st_size;
    input->game = &input->parsed;
    input->lines = line_reader_open(NULL, error);
    return input->lines != NULL;
}

void position_input_close(PositionInput *input) {
    pgn_positions_free(&input->games);
    pgn_stream_close(input->games.stream);
    line_reader_close(input->lines);
    game_free(&input->parsed);
}

static EntryStatus next_from_line(PositionInput *input, Error *error) {
    const char *text = NULL;
    const LineStatus status = line_reader_next(input->lines, &text, error);
    if (status == LINE_END)
        return ENTRY_END;
    input->consumed += status == LINE_READ ? (int64_t)strlen(text) + 1 : 0;
    input->share = input->size ? fmin((double)input->consumed / (double)input->size, 1) : 0;
    if (status == LINE_READ && game_parse(&input->parsed, text, input->notifier, error))
        return ENTRY_GAME;
    if (status == LINE_READ && text_strip_prefix(&(Text){text, (int)strlen(text)}, "[Event "))
        error_set(error, "this is PGN, which needs --pgn=FILE, or --pgn=- for standard input");
    error_prefix(error, "line %lld", (long long)line_reader_number(input->lines));
    return ENTRY_BAD;
}

static EntryStatus next_from_game(PositionInput *input, TextBuilder *line, Error *error) {
    const PgnPositions *games = &input->games;
    const EntryStatus status = pgn_positions_next(&input->games, error);
    if (status == ENTRY_FAILED)
        error_prefix(error, "cannot read %s", *input->path ? input->path : "standard input");
    if (status == ENTRY_GAME || status == ENTRY_BAD)
        builder_print(line, "\"game\":%lld,", (long long)games->entry.number);
    if (status != ENTRY_GAME)
        return status;
    const double within = games->game.count / (games->entry.game->plies + 1.0);
    input->share = games->entry.from + within * (games->entry.to - games->entry.from);
    builder_print(line, "\"ply\":%d,", games->game.count - 1);
    if (games->played == NO_MOVE)
        builder_print(line, "\"played\":null,");
    else
        builder_print(line, "\"played\":\"%s\",", move_to_uci(games->played, input->chess960).text);
    return status;
}

// The message quotes the input, which may hold any bytes. No FEN or move needs one beyond ASCII, so those
// become '?', which keeps the JSON valid.
static void add_error(TextBuilder *line, Error *problem) {
    for (char *c = problem->message; *c; c++)
        if ((unsigned char)*c < ' ' || (unsigned char)*c > '~')
            *c = '?';
    builder_print(line, "\"error\":");
    builder_add_json(line, text_of(problem->message));
    builder_print(line, "}\n");
}

EntryStatus position_input_next(PositionInput *input, TextBuilder *line, Error *error) {
    builder_clear(line);
    builder_print(line, "{");
    const EntryStatus status =
        input->lines ? next_from_line(input, error) : next_from_game(input, line, error);
    if (status == ENTRY_GAME && input->adds_fen)
        builder_print(line, "\"fen\":\"%s\",", fen_write(game_position(input->game)).text);
    if (status == ENTRY_BAD) {
        add_error(line, error);
        input->bad_count++;
    }
    return builder_check(line, error) ? status : ENTRY_FAILED;
}

bool position_input_is_idle(const PositionInput *input) {
    return input->lines && line_reader_is_idle(input->lines);
}

bool position_input_check(const PositionInput *input, Error *error) {
    return !input->bad_count || FAIL(error, "%lld of the %s", (long long)input->bad_count,
                                     input->lines ? "lines were not positions" : "games could not be read");
}

static const char *ending_of(const Game *game) {
    const Position *position = game_position(game);
    if (!has_legal_move(position))
        return position_checkers(position, position->side) ? "checkmate" : "stalemate";
    if (position_lacks_mating_material(position))
        return "insufficient_material";
    if (position->clock >= FIFTY_MOVE_PLIES)
        return "fifty_moves";
    return game_last(game)->repetitions >= 2 ? "repetition" : NULL;
}

void add_game_over(TextBuilder *line, const Game *game) {
    const char *ending = ending_of(game);
    if (ending)
        builder_print(line, "\"game_over\":\"%s\",", ending);
}
