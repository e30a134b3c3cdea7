// PGN's words, as people type them and programs save them. Nothing here knows the position.
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum {
    WORD_END,
    WORD_TAG,
    WORD_NUMBER, // Of a move.
    WORD_MOVE,   // Anything with a letter or a digit that is none of the others.
    WORD_RESULT,
    WORD_MARK,          // An annotation, such as $14, !? or +-.
    WORD_DOUBTFUL_MARK, // An annotation, or else a piece's letter or picture that stands apart from its move.
    // Only pgn_find_token() gives these.
    WORD_COMMENT,
    WORD_OPEN, // The brackets around a variation.
    WORD_CLOSE,
} WordKind;

typedef struct PgnWord {
    WordKind kind;
    Text text;        // All of it. The next word is looked for at its end.
    int line_breaks;  // In the blanks and comments before it.
    Text name, value; // A tag's. A comment has a value too.
    int number;       // A move number's value.
    bool is_blacks;   // An ellipsis follows the move number.
} PgnWord;

// Moves the cursor over blanks, comments and variations, to the start of the next word; or to the fault.
bool pgn_find_word(const char **cursor, PgnWord *word, Error *error);

// Moves the cursor over blanks alone, so it also finds comments, brackets, and the words of variations.
bool pgn_find_token(const char **cursor, PgnWord *word, Error *error);

// LF, CRLF and CR each count once.
int pgn_count_line_breaks(const char *start, const char *end);

static inline const char *pgn_word_end(const PgnWord *word) {
    return word->text.start + word->text.length;
}
