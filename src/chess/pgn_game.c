#include "chess/pgn_game.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "chess/pgn_marks.h"
#include "chess/pgn_words.h"

// The main line or a variation, as far as it has been read.
typedef struct Branch {
    Position position;
    Position before; // Before its last move, where a variation starts.
    bool has_move;
} Branch;

typedef struct Collector {
    PgnGame *game;
    bool main_line_only;
    int depth;
    Branch branches[MAX_VARIATION_DEPTH + 1];
} Collector;

void pgn_game_free(PgnGame *game) {
    free(game->store.data);
    *game = (PgnGame){0};
}

static bool add(Collector *collector, PgnItem item, Error *error) {
    PgnGame *game = collector->game;
    if (collector->main_line_only && item.kind != ITEM_TAG && item.kind != ITEM_MOVE)
        return true;
    item.depth = collector->depth;
    if (!buffer_append(&game->store, &item, sizeof item, error))
        return false;
    game->items = (void *)game->store.data;
    game->count++;
    return true;
}

// Signs that have no NAG are kept as a comment.
static bool add_marks(Collector *collector, Text marks, Error *error) {
    for (int nag; (nag = nag_strip(&marks)) >= 0;)
        if (!add(collector, (PgnItem){ITEM_NAG, .number = nag}, error))
            return false;
    return !marks.length || add(collector, (PgnItem){ITEM_COMMENT, .text = marks}, error);
}

// What follows a move's letters, digits and sign of check, as the !? of Qh5+!?.
static Text marks_after(Text move, bool gives_check) {
    const char *end = move.start + move.length;
    const char *start = end;
    while (start > move.start && !isalnum((unsigned char)start[-1]) && !strchr(").", start[-1]))
        start--;
    Text marks = text_between(start, end);
    // Some write a promotion with a figurine. All twelve start with these two bytes.
    const bool has_equals = text_strip_prefix(&marks, "=\xe2\x99");
    if ((has_equals || text_strip_prefix(&marks, "\xe2\x99")) && marks.length)
        marks = (Text){marks.start + 1, marks.length - 1};
    const bool is_verdict = !gives_check && nag_strip(&(Text){marks.start, marks.length}) >= 0;
    if (!is_verdict && !text_strip_prefix(&marks, "#") && !text_strip_prefix(&marks, "++"))
        text_strip_prefix(&marks, "+");
    return marks;
}

// Removes a null move from the start of the text. Each program has its own spelling.
static bool strip_null_move(Text *text) {
    return text_strip_prefix(text, "--") || text_strip_prefix(text, "Z0") ||
           text_strip_prefix(text, "0000") || text_strip_prefix(text, "@@@@");
}

static bool add_move(Collector *collector, Text text, Error *error) {
    Branch *branch = &collector->branches[collector->depth];
    branch->before = branch->position;
    branch->has_move = true;
    const Position *before = &branch->before;
    PgnItem item = {ITEM_MOVE, .number = before->ply, .san = {"--"}};
    Text marks = text;
    if (collector->depth && strip_null_move(&marks)) {
        if (position_checkers(before, before->side))
            return FAIL(error, "the null move '%.*s' leaves the king in check", TEXT_ARGS(text));
        position_pass(before, &branch->position);
    } else {
        item.move = move_from_san(before, text, error);
        if (item.move == NO_MOVE)
            return false;
        item.san = move_to_san(before, item.move);
        position_play(before, item.move, &branch->position);
        marks = marks_after(text, strpbrk(item.san.text, "+#"));
    }
    collector->game->plies += !collector->depth;
    return add(collector, item, error) && add_marks(collector, marks, error);
}

static bool open_variation(Collector *collector, Error *error) {
    const Branch *outer = &collector->branches[collector->depth];
    if (!outer->has_move)
        return FAIL(error, "a variation follows no move");
    if (collector->depth == MAX_VARIATION_DEPTH)
        return FAIL(error, "variations are nested more than %d deep", MAX_VARIATION_DEPTH);
    collector->branches[++collector->depth] = (Branch){.position = outer->before};
    return add(collector, (PgnItem){.kind = ITEM_OPEN}, error);
}

static bool close_variation(Collector *collector, Error *error) {
    if (!collector->depth)
        return FAIL(error, "')' closes no variation");
    const bool ok = add(collector, (PgnItem){.kind = ITEM_CLOSE}, error);
    collector->depth--;
    return ok;
}

// Other variants' moves may all be legal in chess, and would be judged by the wrong rules.
static bool is_chess(Text variant) {
    static const char *const NAMES[] = {"", "?", "-", "chess", "standard", "normal", "classical", "frc"};
    static const char *const PARTS[] = {"960", "fischer", "freestyle", "wild/fr", "position", "odds"};
    bool found = false;
    for (int i = 0; i < COUNT_OF(NAMES); i++)
        found |= text_is_any_case(variant, NAMES[i]);
    for (int i = 0; i < COUNT_OF(PARTS); i++)
        found |= text_contains_any_case(variant, text_of(PARTS[i]));
    return found;
}

// It runs before the moves are read, since an illegal move would be a poor explanation.
static bool check_variant(const char **cursor, Error *error) {
    const char *at = *cursor;
    for (PgnWord tag; pgn_find_word(&at, &tag, error) && tag.kind == WORD_TAG; at = pgn_word_end(&tag)) {
        if (text_is_any_case(tag.name, "Variant") && !is_chess(tag.value)) {
            *cursor = at;
            return FAIL(error, "the variant '%.*s' is neither chess nor Chess960", TEXT_ARGS(tag.value));
        }
    }
    return true;
}

// From any spelling that pgn_find_word() takes for a result.
static const char *standard_result(Text result) {
    if (text_is(result, "*"))
        return "*";
    const bool is_half = text_strip_prefix(&result, "1/2") || text_strip_prefix(&result, "0.5") ||
                         text_strip_prefix(&result, "½");
    if (is_half)
        return "1/2-1/2";
    return *result.start == '1' ? "1-0" : "0-1";
}

static bool collect_word(Collector *collector, const PgnWord *word, Error *error) {
    switch (word->kind) {
    case WORD_TAG:
        if (collector->depth)
            return FAIL(error, "a variation is not closed");
        return add(collector, (PgnItem){ITEM_TAG, .name = word->name, .text = word->value}, error);
    case WORD_MOVE:
        return add_move(collector, word->text, error);
    case WORD_MARK:
    case WORD_DOUBTFUL_MARK:
        if (collector->depth && strip_null_move(&(Text){word->text.start, word->text.length}))
            return add_move(collector, word->text, error);
        // An ellipsis and "e.p." only repeat what the moves say.
        if (*word->text.start == '.' || *word->text.start == 'e' || text_is(word->text, "…"))
            return true;
        return add_marks(collector, word->text, error);
    case WORD_COMMENT:
        return !word->value.length || add(collector, (PgnItem){ITEM_COMMENT, .text = word->value}, error);
    case WORD_OPEN:
        return open_variation(collector, error);
    case WORD_CLOSE:
        return close_variation(collector, error);
    case WORD_RESULT:
        if (collector->depth)
            return add(collector, (PgnItem){ITEM_COMMENT, .text = word->text}, error);
        // One before any tag or move repeats that of the game before.
        if (!collector->game->result && collector->game->count)
            collector->game->result = standard_result(word->text);
        return true;
    default:
        return true;
    }
}

static bool collect(Collector *collector, const char **cursor, const char *end, Error *error) {
    for (PgnWord word; *cursor < end; *cursor = pgn_word_end(&word)) {
        if (!(collector->main_line_only ? pgn_find_word : pgn_find_token)(cursor, &word, error))
            return false;
        if (*cursor >= end)
            break;
        if (!collect_word(collector, &word, error))
            return false;
    }
    *cursor = end;
    return !collector->depth || FAIL(error, "a variation is not closed");
}

static const char *result_by_tag(const PgnGame *game) {
    const Text tag = pgn_game_tag(game, "Result");
    const bool is_known = text_is(tag, "1-0") || text_is(tag, "0-1") || text_is(tag, "1/2-1/2");
    return is_known ? standard_result(tag) : "*";
}

PgnStatus pgn_game_read(const char **cursor, PgnGame *game, bool main_line_only, Notifier notifier,
                        Error *error) {
    game->store.size = 0;
    *game = (PgnGame){.store = game->store};
    if (!check_variant(cursor, error))
        return PGN_BAD;

    // The first pass finds where the game ends, and checks its main line. The second keeps what is there.
    const char *begin = *cursor;
    const PgnStatus status = pgn_skim(cursor, &game->start, notifier, error);
    if (status == PGN_BAD && strip_null_move(&(Text){*cursor, (int)strnlen(*cursor, 4)}))
        error_set(error, "the main line has a null move, which only a variation may have");
    if (status != PGN_GAME)
        return status;
    const char *end = *cursor;
    PgnWord next;
    if (pgn_find_word(cursor, &next, error) && next.kind == WORD_END)
        end = *cursor;
    *cursor = begin;
    Collector collector; // Not zeroed, since most of its branches are never used.
    collector.game = game;
    collector.main_line_only = main_line_only;
    collector.depth = 0;
    collector.branches[0] = (Branch){.position = game->start};
    if (!collect(&collector, cursor, end, error))
        return PGN_BAD;
    if (!game->result)
        game->result = result_by_tag(game);
    return PGN_GAME;
}

Text pgn_game_tag(const PgnGame *game, const char *name) {
    for (int i = 0; i < game->count && game->items[i].kind != ITEM_MOVE; i++)
        if (game->items[i].kind == ITEM_TAG && text_is_any_case(game->items[i].name, name))
            return game->items[i].text;
    return text_of("");
}

bool pgn_game_start(const PgnGame *game, Game *positions, Error *error) {
    const Game start = {.entries = &(GameEntry){.position = game->start}, .count = 1};
    return game_copy(positions, &start, game->plies, error);
}

int pgn_game_next_move(const PgnGame *game, int index) {
    while (index < game->count && (game->items[index].kind != ITEM_MOVE || game->items[index].depth))
        index++;
    return index;
}

int pgn_game_variation_end(const PgnGame *game, int open) {
    int index = open;
    while (game->items[index].kind != ITEM_CLOSE || game->items[index].depth != game->items[open].depth)
        index++;
    return index;
}
