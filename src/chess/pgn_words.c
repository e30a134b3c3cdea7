#include "chess/pgn_words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "chess/san.h"

// What counts as a blank. Beyond ASCII's there are the spaces of web pages and word processors, and the
// byte-order mark, which files that were joined have in the middle. A comma counts too.
static const char *const BLANKS[] = {" ",      "\t",     "\r",     "\n",     "\f",     "\v",     "\x1a",
                                     ",",      "\u00a0", "\u2002", "\u2003", "\u2007", "\u2009", "\u200a",
                                     "\u200b", "\u200e", "\u200f", "\u202f", "\ufeff", NULL};
static const char *const DOTS[] = {".", "…", NULL};
static const char *const SCORES[] = {"1/2", "½", "0.5", "1", "0", NULL};

// The signs for who stands better, which no font uses for a piece.
static const char *const VERDICTS[] = {"±", "∓", "⩲", "⩱", "∞", "□", "‼", "⁇", "⁈", "⁉", NULL};

// The length of the string of that list that the text starts with, or 0.
static int length_among(const char *text, const char *const *list) {
    for (; *list; list++)
        if (*text == **list && strncmp(text, *list, strlen(*list)) == 0)
            return (int)strlen(*list);
    return 0;
}

static const char *after_blanks(const char *text) {
    while (length_among(text, BLANKS))
        text += length_among(text, BLANKS);
    return text;
}

int pgn_count_line_breaks(const char *start, const char *end) {
    int count = 0;
    for (; start < end; start++)
        count += *start == '\n' || (*start == '\r' && start[1] != '\n');
    return count;
}

// Goes to the next tag or word of the main line.
static bool skip_asides(const char **cursor, Error *error) {
    const char *variation = NULL;
    for (int depth = 0;;) {
        *cursor = after_blanks(*cursor);
        const char c = **cursor;
        if (c == '{' && !strchr(*cursor, '}'))
            return FAIL(error, "a comment is not closed");
        if (depth && (!c || c == '[')) {
            *cursor = variation;
            return FAIL(error, "a variation is not closed");
        }
        if (c == ')' && !depth)
            return FAIL(error, "')' closes no variation");
        if (c == '{') {
            *cursor = strchr(*cursor, '}') + 1;
        } else if (c == ';' || c == '%') {
            *cursor += strcspn(*cursor, "\r\n");
        } else if (c == '(' || depth) {
            if (!depth)
                variation = *cursor;
            depth += (c == '(') - (c == ')');
            ++*cursor;
        } else {
            return true;
        }
    }
}

// Names are often saved with quotes that are not escaped, so a tag ends at the first `"]`.
static bool read_tag(const char *start, PgnWord *word, Error *error) {
    const char *value = start + strcspn(start, "\"\r\n");
    const char *end = value;
    while (*value == '"' && (end == value || (*end == '"' && end[1 + strspn(end + 1, " \t")] != ']')))
        end += 1 + strcspn(end + 1, "\"\r\n");
    if (*end != '"')
        return FAIL(error, "a tag must look like [Name \"value\"]");
    word->kind = WORD_TAG;
    word->text = text_between(start, strchr(end, ']') + 1);
    word->name = text_trim(text_between(start + 1, value));
    word->value = text_trim(text_between(value + 1, end));
    return true;
}

static bool ends_word(const char *at) {
    return strchr("{}();$[*", *at) || length_among(at, BLANKS);
}

// As in a8(Q), where the brackets hold no variation.
static bool is_promotion_in_brackets(const char *at) {
    return *at == '(' && strchr("18=", at[-1]) && at[1] && strchr("QRBNqrbn", at[1]) && at[2] == ')';
}

static const char *end_of_word(const char *start) {
    const char *end = start + 1;
    while (!ends_word(end) || is_promotion_in_brackets(end))
        end += *end == '(' ? 3 : 1;
    return end;
}

// The end of a result such as 1-0, 1 : 0 or ½–½, or NULL.
static const char *end_of_result(const char *start) {
    if (*start == '*')
        return start + 1;
    const Text white = {start, length_among(start, SCORES)};
    const char *dash = start + white.length + strspn(start + white.length, " ");
    const int dash_length = *dash == ':' ? 1 : san_dash_length(dash);
    const char *second = dash + dash_length + strspn(dash + dash_length, " ");
    const Text black = {second, length_among(second, SCORES)};
    // A digit alone is a win or a loss, and the longer scores are halves. 0-0 is castling.
    const bool is_draw = white.length > 1 && black.length > 1;
    const bool is_decided = white.length == 1 && black.length == 1 && *start != *second;
    if (dash_length && (is_draw || is_decided) && ends_word(second + black.length))
        return second + black.length;
    if (white.length > 1 && ends_word(start + white.length)) // A half by itself is a draw too.
        return start + white.length;
    return NULL;
}

// Takes the dots after the digits, with any blanks between them, as in `1. ... e5`.
static bool read_number(const char *start, PgnWord *word) {
    const char *end = start + strspn(start, "0123456789");
    if (end - start > 6 || (*start == '0' && *end != '.'))
        return false;
    int dots = 0;
    for (const char *dot = after_blanks(end); length_among(dot, DOTS); dot = after_blanks(end)) {
        dots += *dot == '.' ? 1 : 3;
        end = dot + length_among(dot, DOTS);
    }
    if (end == start)
        return false;
    word->text = text_between(start, end);
    word->kind = isdigit((unsigned char)*start) ? WORD_NUMBER : WORD_MARK;
    word->number = (int)strtol(start, NULL, 10);
    word->is_blacks = dots > 1;
    return true;
}

static WordKind kind_of(Text word) {
    if (*word.start == '$' || text_is(word, "e.p.") || text_is(word, "ep"))
        return WORD_MARK;
    if (text_is(word, "N")) // A novelty, or a knight.
        return WORD_DOUBTFUL_MARK;
    if (text_is(word, "--")) // A null move must not pass for a mark.
        return WORD_MOVE;
    WordKind kind = WORD_MARK;
    for (const char *c = word.start; c < word.start + word.length; c += MAX(length_among(c, VERDICTS), 1)) {
        if (isalnum((unsigned char)*c))
            return WORD_MOVE;
        if ((unsigned char)*c > '~' && !length_among(c, VERDICTS))
            kind = WORD_DOUBTFUL_MARK;
    }
    return kind;
}

bool pgn_find_word(const char **cursor, PgnWord *word, Error *error) {
    const char *before = *cursor;
    if (!skip_asides(cursor, error))
        return false;
    const char *start = *cursor;
    *word =
        (PgnWord){.kind = WORD_END, .text = {start, 0}, .line_breaks = pgn_count_line_breaks(before, start)};
    if (!*start)
        return true;
    if (*start == '[')
        return read_tag(start, word, error);
    const char *result_end = end_of_result(start);
    if (result_end) {
        word->kind = WORD_RESULT;
        word->text = text_between(start, result_end);
    } else if (!read_number(start, word)) {
        word->text = text_between(start, end_of_word(start));
        word->kind = kind_of(word->text);
    }
    return true;
}

bool pgn_find_token(const char **cursor, PgnWord *word, Error *error) {
    const char *start = *cursor = after_blanks(*cursor);
    *word = (PgnWord){.kind = WORD_COMMENT, .text = {start, 1}};
    if (*start == '(' || *start == ')') {
        word->kind = *start == '(' ? WORD_OPEN : WORD_CLOSE;
    } else if (*start == ';' || *start == '%') {
        word->text.length = (int)strcspn(start, "\r\n");
        word->value = text_trim((Text){start + 1, word->text.length - 1});
    } else if (*start == '{' && strchr(start, '}')) {
        word->text = text_between(start, strchr(start, '}') + 1);
        word->value = text_trim((Text){start + 1, word->text.length - 2});
    } else {
        return pgn_find_word(cursor, word, error);
    }
    return true;
}
