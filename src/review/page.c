#include "review/page.h"

#include "chess/pgn_marks.h"
#include "chess/pgn_writer.h"
#include "review/grades.h"
#include "review/remark.h"

// The files of page/, which the build joins.
extern const char PAGE_START[], PAGE_END[];

void page_start(TextBuilder *page) {
    builder_add(page, text_of(PAGE_START));
}

void page_end(TextBuilder *page) {
    builder_add(page, text_of(PAGE_END));
}

typedef struct GameWriter {
    const PgnGame *game;
    TextBuilder *page;
    TextBuilder scratch;
} GameWriter;

static void add_field(TextBuilder *page, const char *name, Text value) {
    builder_print(page, ",\"%s\":", name);
    builder_add_json(page, value);
}

static void add_remark(TextBuilder *page, const Span *span) {
    const Remark *remark = &span->remark;
    builder_print(page, ",\"wdl\":[%d,%d,%d]", remark->wdl[0], remark->wdl[1], remark->wdl[2]);
    add_field(page, "eval", text_of(remark->eval));
    if (!span->first || !span->sentences.text[0])
        return;
    add_field(page, "says", text_of(span->sentences.text));
    if (remark->grade != GRADE_NONE)
        add_field(page, "grade", text_of(grade_name(remark->grade)));
    add_field(page, "best", text_of(remark->best.text));
    add_field(page, "trap", text_of(remark->trap.text));
    if (remark->natural)
        builder_print(page, ",\"natural\":%d", remark->natural);
}

// It leaves the object open.
static void add_move(TextBuilder *page, const PgnItem *item) {
    builder_print(page, ",{\"san\":\"%s\",\"move\":[%d,%d,%d]", item->san.text, move_from(item->move),
                  move_to(item->move), move_kind(item->move));
}

// Variations go in whole, and are nested as arrays.
static void add_asides(GameWriter *self, const Span *span) {
    for (int i = span->first; i < span->end; i++) {
        const PgnItem *item = &self->game->items[i];
        Text comment = item->text;
        if (item->kind == ITEM_COMMENT && !item->depth)
            comment = span_own_words(span, comment, &self->scratch);
        if (item->kind == ITEM_MOVE) {
            add_move(self->page, item);
            builder_print(self->page, "}");
        } else if (item->kind == ITEM_NAG && nag_sign(item->number) && !span_has_added(span, self->game, i)) {
            builder_print(self->page, ",{\"sign\":\"%s\"}", nag_sign(item->number));
        } else if (item->kind == ITEM_COMMENT && comment.length) {
            builder_print(self->page, ",");
            builder_add_json(self->page, comment);
        } else if (item->kind == ITEM_OPEN) {
            builder_print(self->page, ",[{\"added\":%d}", span_has_added(span, self->game, i));
        } else if (item->kind == ITEM_CLOSE) {
            builder_print(self->page, "]");
        }
    }
}

// page/game.js says what the fields mean.
static void add_data(GameWriter *self) {
    const PgnGame *game = self->game;
    TextBuilder *page = self->page;
    builder_print(page, "<script type=\"application/json\">{\"result\":\"%s\"", game->result);
    add_field(page, "fen", text_of(fen_write(&game->start).text));
    builder_print(page, ",\"tags\":[");
    const char *comma = "";
    for (int i = 0, end = pgn_game_next_move(game, 0); i < end; i++) {
        if (game->items[i].kind != ITEM_TAG)
            continue;
        builder_print(page, "%s[", comma);
        builder_add_json(page, game->items[i].name);
        builder_print(page, ",");
        builder_add_json(page, game->items[i].text);
        builder_print(page, "]");
        comma = ",";
    }
    builder_print(page, "],\"line\":[{\"san\":\"\"");
    for (Span span = span_at(game, 0);; span = span_at(game, span.end + 1)) {
        add_remark(page, &span);
        builder_print(page, "}");
        add_asides(self, &span);
        if (span.end == game->count)
            break;
        add_move(page, &game->items[span.end]);
    }
    builder_print(page, "]}</script>\n");
}

static void add_html_text(TextBuilder *page, Text text) {
    for (const char *c = text.start; c < text.start + text.length; c++) {
        if (*c == '<' || *c == '&')
            builder_print(page, "&#%d;", *c);
        else
            builder_add(page, (Text){c, 1});
    }
}

// For viewers that run no script, as phones' previews of an attachment do.
static void add_plain_text(const PgnGame *game, TextBuilder *page) {
    builder_print(page, "<noscript><h2>");
    add_html_text(page, pgn_game_tag(game, "White"));
    builder_print(page, " %s ", game->result);
    add_html_text(page, pgn_game_tag(game, "Black"));
    builder_print(page, "</h2><p>");
    for (Span span = span_at(game, 0);;) {
        if (span.sentences.text[0]) {
            builder_print(page, "<i>");
            add_html_text(page, text_of(span.sentences.text));
            builder_print(page, "</i><br>");
        }
        if (span.end == game->count)
            break;
        const PgnItem *move = &game->items[span.end];
        const bool has_number = move->number % 2 == 0 || span.sentences.text[0];
        span = span_at(game, span.end + 1);
        const char *sign = nag_sign(grade_nag(span.remark.grade));
        builder_print(page, "%s%s%s ", has_number ? pgn_move_number(move->number).text : "", move->san.text,
                      sign ? sign : "");
    }
    builder_print(page, "</p></noscript>\n");
}

bool page_add_games(TextBuilder *page, Text annotated, Error *error) {
    PgnStream *games =
        pgn_stream_of_text(annotated.start, (size_t)annotated.length, false, (Notifier){0}, error);
    if (!games)
        return false;
    GameWriter self = {.page = page};
    PgnEntry entry;
    EntryStatus status = ENTRY_END;
    while ((status = pgn_stream_next(games, &entry, error)) == ENTRY_GAME || status == ENTRY_BAD) {
        self.game = entry.game;
        if (entry.game) {
            add_data(&self);
            add_plain_text(entry.game, page);
        }
    }
    const bool ok = status == ENTRY_END && builder_check(&self.scratch, error) && builder_check(page, error);
    builder_free(&self.scratch);
    pgn_stream_close(games);
    return ok;
}
