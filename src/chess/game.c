#include "chess/game.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "chess/fen.h"
#include "chess/notation.h"

void game_free(Game *game) {
    free(game->entries);
    *game = (Game){0};
}

static bool reserve(Game *game, int count, Error *error) {
    if (game->entries && count <= game->capacity)
        return true;
    const int capacity = MAX(count, 2 * game->capacity);
    GameEntry *entries = realloc(game->entries, (size_t)capacity * sizeof *entries);
    if (!entries)
        return FAIL(error, "out of memory for the game's moves");
    game->entries = entries;
    game->capacity = capacity;
    return true;
}

bool game_copy(Game *copy, const Game *game, int extra_plies, Error *error) {
    if (!reserve(copy, game->count + extra_plies, error))
        return false;
    memcpy(copy->entries, game->entries, (size_t)game->count * sizeof *game->entries);
    copy->count = game->count;
    return true;
}

void game_push(Game *game, Move move) {
    assert(game->count > 0 && game->count < game->capacity);
    const GameEntry *previous = game_last(game);
    GameEntry *entry = &game->entries[game->count];
    position_play(&previous->position, move, &entry->position);
    entry->repetitions = entry->cycle = 0;
    entry->repeated_for_net = false;
    entry->path = previous->path ? hash_mix(previous->path + move) | 1 : 0;
    entry->twice_seen = entry->position.clock ? previous->twice_seen : 0;

    const int reach = MIN(entry->position.clock, game->count);
    for (int back = 4; back <= reach; back += 2) {
        const GameEntry *earlier = entry - back;
        if (earlier->position.key != entry->position.key)
            continue;
        entry->repetitions = earlier->repetitions + 1;
        entry->cycle = back;
        entry->repeated_for_net = earlier->position.en_passant == entry->position.en_passant;
        if (entry->repetitions == 1)
            entry->twice_seen ^= hash_mix(entry->position.key);
        break;
    }
    game->count++;
}

bool game_is_drawn_by_rule(const Game *game) {
    const GameEntry *entry = game_last(game);
    return entry->repetitions >= 2 || entry->position.clock >= FIFTY_MOVE_PLIES ||
           position_lacks_mating_material(&entry->position);
}

static bool parse_moves(Game *game, const char *cursor, Error *error) {
    for (Text word = text_next_word(&cursor); word.length; word = text_next_word(&cursor)) {
        if (game->count > MAX_GAME_PLIES)
            return FAIL(error, "the game is longer than %d plies", MAX_GAME_PLIES);
        const Move move = move_from_uci(game_position(game), word);
        if (move == NO_MOVE)
            return FAIL(error, "illegal move %.*s (number %d of the list)", TEXT_ARGS(word), game->count);
        if (!reserve(game, game->count + 1, error))
            return false;
        game_push(game, move);
    }
    return true;
}

static bool parse_game(Game *game, const char *text, Notifier notifier, Error *error) {
    const char *cursor = text;
    const Text first = text_next_word(&cursor);
    const char *start_fen = START_FEN;
    const bool is_start = text_is(first, "startpos");
    if (!is_start && !text_is(first, "fen"))
        cursor = text;

    Position position;
    if (!fen_parse(is_start ? &start_fen : &cursor, &position, notifier, error) || !reserve(game, 1, error))
        return false;
    game->entries[0] = (GameEntry){.position = position};
    game->count = 1;

    const char *rest = cursor;
    const Text next = text_next_word(&cursor);
    if (!next.length || text_is(next, "moves"))
        return parse_moves(game, cursor, error);
    // EPD operations are ignored, which must not happen to moves whose keyword is missing or misspelt.
    if (is_start || text_contains_any_case(next, text_of("move")) ||
        move_from_uci(&position, next) != NO_MOVE)
        return FAIL(error, "expected 'moves' after the position, not '%.*s'", TEXT_ARGS(next));
    return epd_apply_operations(rest, &game->entries[0].position, error);
}

bool game_parse(Game *game, const char *text, Notifier notifier, Error *error) {
    const bool parsed = parse_game(game, text, notifier, error);
    if (!parsed)
        game->count = 0;
    return parsed;
}
