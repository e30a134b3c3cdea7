#include "review/resume.h"

#include <string.h>

#include "chess/pgn_words.h"
#include "review/annotate.h"
#include "review/remark.h"

static WrittenState match(Text *rest, Text expected) {
    if (memcmp(rest->start, expected.start, (size_t)MIN(rest->length, expected.length)) != 0)
        return WRITTEN_OTHER;
    if (rest->length < expected.length)
        return WRITTEN_IN_PART;
    *rest = (Text){rest->start + expected.length, rest->length - expected.length};
    return WRITTEN_WHOLE;
}

// Moves past the main line and the result.
static WrittenState match_moves(Text *rest, const PgnGame *game) {
    const char *end = rest->start + rest->length;
    const char *cursor = rest->start;
    int index = pgn_game_next_move(game, 0);
    PgnWord word;
    Error cut;
    for (; pgn_find_word(&cursor, &word, &cut) && *pgn_word_end(&word); cursor = pgn_word_end(&word)) {
        if (word.kind != WORD_MOVE && word.kind != WORD_RESULT)
            continue;
        if (!text_is(word.text, index < game->count ? game->items[index].san.text : game->result))
            return WRITTEN_OTHER;
        if (index == game->count) {
            *rest = text_between(pgn_word_end(&word), end);
            return WRITTEN_WHOLE;
        }
        index = pgn_game_next_move(game, index + 1);
    }
    // If another review follows, this one was not cut short, but has been damaged since.
    return strstr(rest->start, "\n[" FORMAT_TAG " ") ? WRITTEN_OTHER : WRITTEN_IN_PART;
}

WrittenState review_find_written(const PgnEntry *original, Text *written, Error *error) {
    TextBuilder heading = {0};
    if (original->game)
        annotate_heading(original->game, &heading);
    Text rest = *written;
    WrittenState state = WRITTEN_FAILED;
    if (builder_check(&heading, error))
        state = match(&rest, original->game ? builder_text(&heading) : original->text);
    builder_free(&heading);
    if (state == WRITTEN_WHOLE && original->game)
        state = match_moves(&rest, original->game);
    if (state == WRITTEN_WHOLE)
        state = match(&rest, text_of("\n\n"));
    if (state == WRITTEN_WHOLE)
        *written = text_between(written->start, rest.start);
    return state;
}
