#include "chess/pgn_writer.h"

#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 79 };

MoveNumber pgn_move_number(int ply) {
    MoveNumber number;
    snprintf(number.text, sizeof number.text, "%d%s", ply / 2 + 1, ply % 2 ? "..." : ".");
    return number;
}

static void end_line(PgnWriter *writer) {
    builder_print(writer->out, "\n");
    writer->column = 0;
}

// Writes the blank or the line break before a word of that length.
static void make_room(PgnWriter *writer, int length) {
    if (!writer->has_movetext || (writer->column && writer->column + 1 + length > LINE_WIDTH))
        end_line(writer);
    if (writer->column)
        builder_print(writer->out, " ");
    writer->column += (writer->column > 0) + length;
    writer->has_movetext = true;
}

static void put_word(PgnWriter *writer, const char *word) {
    make_room(writer, (int)strlen(word));
    builder_print(writer->out, "%s", word);
}

// A comment is not wrapped, since readers keep its line breaks as part of it.
static void put_comment(PgnWriter *writer, Text text) {
    // Such a comment came after a semicolon, and can only be written so.
    const bool has_brace = memchr(text.start, '}', (size_t)text.length);
    make_room(writer, text.length + 4);
    builder_print(writer->out, has_brace ? "; " : "{ ");
    for (Text rest = text; rest.length;) {
        builder_add(writer->out, text_next_part(&rest, '\r'));
        if (rest.length && *rest.start != '\n')
            builder_print(writer->out, "\n");
    }
    if (has_brace)
        end_line(writer);
    else
        builder_print(writer->out, " }");
}

static void put_tag(PgnWriter *writer, const PgnItem *tag) {
    builder_print(writer->out, "[");
    builder_add(writer->out, tag->name);
    builder_print(writer->out, " \"");
    builder_add(writer->out, tag->text);
    builder_print(writer->out, "\"]\n");
}

void pgn_put(PgnWriter *writer, const PgnItem *item) {
    char word[32] = "";
    switch (item->kind) {
    case ITEM_TAG:
        put_tag(writer, item);
        return;
    case ITEM_MOVE:
        if (item->number % 2 == 0 || !writer->follows_move)
            text_append(word, sizeof word, "%s ", pgn_move_number(item->number).text);
        text_append(word, sizeof word, "%s", item->san.text);
        put_word(writer, word);
        break;
    case ITEM_NAG:
        text_append(word, sizeof word, "$%d", item->number);
        put_word(writer, word);
        return;
    case ITEM_COMMENT:
        put_comment(writer, item->text);
        break;
    default:
        put_word(writer, item->kind == ITEM_OPEN ? "(" : ")");
    }
    writer->follows_move = item->kind == ITEM_MOVE;
}

void pgn_put_result(PgnWriter *writer, const char *result) {
    put_word(writer, result);
    builder_print(writer->out, "\n\n");
}
