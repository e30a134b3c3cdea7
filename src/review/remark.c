#include "review/remark.h"

#include <ctype.h>
#include <string.h>

#include "chess/pgn_marks.h"
#include "review/grades.h"

const char *const ACCURACY_TAGS[2] = {"LeewardWhiteAccuracy", "LeewardBlackAccuracy"};

// The keys of [%grade].
static const struct {
    const char *name;
    size_t offset;
    bool is_move;
} KEYS[] = {
    {"sacrifice", offsetof(Remark, sacrifice), false}, {"best", offsetof(Remark, best), true},
    {"mate", offsetof(Remark, mate), false},           {"find", offsetof(Remark, find), false},
    {"natural", offsetof(Remark, natural), false},     {"trap", offsetof(Remark, trap), true},
    {"tempts", offsetof(Remark, tempts), false},       {"line", offsetof(Remark, line), false},
    {"trap_line", offsetof(Remark, trap_line), false}, {"nag", offsetof(Remark, nag), false},
};

#define SAY(sentences, ...) text_append((sentences).text, sizeof(sentences).text, __VA_ARGS__)

Sentences remark_sentences(const Remark *remark) {
    Sentences said = {""};
    const char *name = grade_name(remark->grade);
    if (grade_is_fault(remark->grade) && remark->mate)
        SAY(said, " %c%s. %s mates in %d.", toupper(name[0]), name + 1, remark->best.text, remark->mate);
    else if (grade_is_fault(remark->grade))
        SAY(said, " %c%s. %s was best.", toupper(name[0]), name + 1, remark->best.text);
    else if (remark->grade == GRADE_BRILLIANT)
        SAY(said, " Brilliant. A sacrifice, and by far the best move.");
    else if (remark->grade == GRADE_GOOD)
        SAY(said, " Good move. %s",
            remark->sacrifice ? "A sound sacrifice." : "Anything else is much worse.");
    if (remark->find)
        SAY(said, " %s%d%% of players at this level find it.", remark->find == 1 ? "At most " : "",
            remark->find);
    if (remark->natural)
        SAY(said, " A trap: %d%% of players at this level fall into it.", remark->natural);
    if (remark->trap.text[0])
        SAY(said, " A trap avoided: %d%% of players at this level blunder with %s.", remark->tempts,
            remark->trap.text);
    memmove(said.text, said.text + (said.text[0] == ' '), sizeof said.text - 1);
    return said;
}

Sentences accuracy_sentence(Text white, Text black) {
    Sentences said = {""};
    if (white.length)
        SAY(said, "Accuracy: White %.*s%%%s", TEXT_ARGS(white), black.length ? ", " : ".");
    if (black.length)
        SAY(said, "%sBlack %.*s%%.", white.length ? "" : "Accuracy: ", TEXT_ARGS(black));
    return said;
}

void remark_add_commands(const Remark *remark, TextBuilder *comment) {
    if (remark->eval[0])
        builder_print(comment, " [%%eval %s]", remark->eval);
    builder_print(comment, " [%%wdl %d %d %d]", remark->wdl[0], remark->wdl[1], remark->wdl[2]);
    if (remark->grade == GRADE_NONE && !remark->trap.text[0])
        return;
    builder_print(comment, " [%%grade %s", grade_name(remark->grade));
    for (int i = 0; i < COUNT_OF(KEYS); i++) {
        const void *field = (const char *)remark + KEYS[i].offset;
        if (KEYS[i].is_move && *(const char *)field)
            builder_print(comment, ",%s=%s", KEYS[i].name, (const char *)field);
        else if (!KEYS[i].is_move && *(const int *)field)
            builder_print(comment, ",%s=%d", KEYS[i].name, *(const int *)field);
    }
    builder_print(comment, "]");
}

static int small_number(Text text) {
    int64_t number = 0;
    return text_to_integer(text_trim(text), &number) ? (int)CLAMP(number, 0, 1000) : 0;
}

static void read_grade(Text value, Remark *remark) {
    const Text name = text_trim(text_next_part(&value, ','));
    for (Grade grade = GRADE_NONE; grade < GRADE_COUNT; grade++)
        if (text_is(name, grade_name(grade)))
            remark->grade = grade;
    while (value.length) {
        Text item = text_next_part(&value, ',');
        const Text key = text_trim(text_next_part(&item, '='));
        for (int i = 0; i < COUNT_OF(KEYS); i++) {
            void *field = (char *)remark + KEYS[i].offset;
            if (text_is(key, KEYS[i].name) && KEYS[i].is_move)
                text_copy(text_trim(item), field, sizeof(SanText));
            else if (text_is(key, KEYS[i].name))
                *(int *)field = small_number(item);
        }
    }
}

// Some programs wrap comments, even within a command.
static Text next_word(Text *rest) {
    *rest = text_trim(*rest);
    Text word = {rest->start, 0};
    while (word.length < rest->length && !isspace((unsigned char)word.start[word.length]))
        word.length++;
    *rest = text_trim((Text){rest->start + word.length, rest->length - word.length});
    return word;
}

// If the text starts with one of our commands, this reads it and gives its length. Otherwise 0.
static int read_command(Text text, Remark *remark) {
    enum { LONGEST = 200 };
    const char *end = *text.start == '[' ? memchr(text.start, ']', (size_t)MIN(text.length, LONGEST)) : NULL;
    if (!end)
        return 0;
    Text value = text_between(text.start + 1, end);
    const Text name = next_word(&value);
    if (text_is(name, "%eval"))
        text_copy(value, remark->eval, sizeof remark->eval);
    else if (text_is(name, "%grade"))
        read_grade(value, remark);
    else if (!text_is(name, "%wdl"))
        return 0;
    for (int i = 0; i < COUNT_OF(remark->wdl) && text_is(name, "%wdl"); i++)
        remark->wdl[i] = small_number(next_word(&value));
    return (int)(end + 1 - text.start);
}

// If the text starts with the sentences, however it is wrapped, this gives their length. Otherwise 0.
static int match_sentences(Text text, const char *sentences) {
    Text rest = text;
    Text word = {text.start, 0};
    if (*text.start != *sentences)
        return 0;
    for (Text wanted = text_of(sentences); wanted.length;) {
        const Text expected = next_word(&wanted);
        word = next_word(&rest);
        if (word.length != expected.length || memcmp(word.start, expected.start, (size_t)word.length) != 0)
            return 0;
    }
    return (int)(word.start + word.length - text.start);
}

Span span_at(const PgnGame *game, int first) {
    Span span = {.first = first, .end = pgn_game_next_move(game, first)};
    for (int i = first; i < span.end; i++) {
        const PgnItem *item = &game->items[i];
        for (int at = 0; item->kind == ITEM_COMMENT && !item->depth && at < item->text.length; at++)
            read_command((Text){item->text.start + at, item->text.length - at}, &span.remark);
    }
    if (span.first)
        span.sentences = remark_sentences(&span.remark);
    else
        span.sentences = accuracy_sentence(pgn_game_tag(game, ACCURACY_TAGS[WHITE]),
                                           pgn_game_tag(game, ACCURACY_TAGS[BLACK]));
    return span;
}

static void add_piece(TextBuilder *words, const char *start, const char *end) {
    const Text piece = text_trim(text_between(start, end));
    if (piece.length && builder_text(words).length)
        builder_print(words, " ");
    builder_add(words, piece);
}

Text span_own_words(const Span *span, Text comment, TextBuilder *scratch) {
    const char *end = comment.start + comment.length;
    // Lichess writes some of the same sentences. Ours are those that are followed by the commands.
    const char *sentences = text_contains_any_case(comment, text_of("[%wdl")) ? span->sentences.text : "";
    const char *kept = comment.start;
    builder_clear(scratch);
    for (const char *at = kept; at < end;) {
        int length = read_command(text_between(at, end), &(Remark){0});
        if (!length && (length = match_sentences(text_between(at, end), sentences)))
            sentences = "";
        if (length) {
            add_piece(scratch, kept, at);
            kept = at + length;
        }
        at += MAX(length, 1);
    }
    add_piece(scratch, kept, end);
    return builder_text(scratch);
}

static bool starts_with(const PgnGame *game, int open, const char *san) {
    const PgnItem *item = &game->items[open + 1];
    while (item->kind == ITEM_COMMENT || item->kind == ITEM_NAG)
        item++;
    return item->kind == ITEM_MOVE && strcmp(item->san.text, san) == 0;
}

int span_find_variation(const Span *span, const PgnGame *game, const char *san) {
    for (int i = span->first; i < span->end; i++)
        if (game->items[i].kind == ITEM_OPEN && game->items[i].depth == 1 && starts_with(game, i, san))
            return i;
    return -1;
}

bool span_has_added(const Span *span, const PgnGame *game, int index) {
    const Remark *remark = &span->remark;
    const PgnItem *item = &game->items[index];
    if (item->kind == ITEM_NAG)
        return !item->depth && remark->nag && item->number == remark->nag;
    if (item->kind != ITEM_OPEN || item->depth != 1)
        return false;
    const bool is_trap = starts_with(game, index, remark->trap.text);
    int plies = 0;
    for (item++; item->kind != ITEM_CLOSE; item++) {
        const bool marks_trap =
            is_trap && plies == 1 && item->kind == ITEM_NAG && item->number == NAG_BLUNDER;
        if (item->kind != ITEM_MOVE && !marks_trap)
            return false;
        plies += item->kind == ITEM_MOVE;
    }
    if (is_trap)
        return plies == remark->trap_line;
    return starts_with(game, index, remark->best.text) && plies == remark->line;
}
