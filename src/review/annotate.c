#include "review/annotate.h"

#include <stdio.h>
#include <stdlib.h>

#include "chess/pgn_marks.h"
#include "chess/pgn_writer.h"
#include "mcts/search/report.h"
#include "review/grades.h"
#include "review/remark.h"

typedef struct Annotator {
    const PgnGame *game;
    const Game *positions;
    const GameReview *review;
    PgnWriter writer;
    TextBuilder scratch;
    char accuracies[2][16];
} Annotator;

static void put_tag(PgnWriter *writer, const char *name, const char *value) {
    pgn_put(writer, &(PgnItem){ITEM_TAG, .name = text_of(name), .text = text_of(value)});
}

static bool is_our_tag(Text name) {
    return text_is(name, FORMAT_TAG) || text_is(name, HUMAN_TAG) || text_is(name, ACCURACY_TAGS[WHITE]) ||
           text_is(name, ACCURACY_TAGS[BLACK]);
}

// We read FEN tags that other programs do not, such as an empty one. Those are spelled out.
static void put_fen(PgnWriter *writer, const PgnGame *game, const PgnItem *tag) {
    const FenText fen = fen_write(&game->start);
    char board[sizeof fen.text] = "";
    text_append(board, sizeof board, "%.*s", (int)strcspn(fen.text, " "), fen.text);
    if (text_strip_prefix(&(Text){tag->text.start, tag->text.length}, board))
        pgn_put(writer, tag);
    else
        put_tag(writer, "FEN", fen.text);
}

void annotate_heading(const PgnGame *game, TextBuilder *out) {
    PgnWriter writer = {.out = out};
    bool has_annotator = false;
    for (int i = 0, end = pgn_game_next_move(game, 0); i < end; i++) {
        const PgnItem *item = &game->items[i];
        if (item->kind != ITEM_TAG || is_our_tag(item->name))
            continue;
        has_annotator |= text_is(item->name, "Annotator");
        if (text_is_any_case(item->name, "FEN"))
            put_fen(&writer, game, item);
        else
            pgn_put(&writer, item);
    }
    if (!has_annotator)
        put_tag(&writer, "Annotator", "Leeward");
    put_tag(&writer, FORMAT_TAG, FORMAT_VERSION);
}

static void put_accuracies(Annotator *self) {
    // Numbers are printed from integers, since a program that links the library may have set a locale.
    for (Color color = WHITE; color <= BLACK; color++) {
        const int tenths = (int)lroundf(10 * self->review->accuracy[color]);
        if (tenths < 0)
            continue;
        snprintf(self->accuracies[color], sizeof self->accuracies[color], "%d.%d", tenths / 10, tenths % 10);
        put_tag(&self->writer, ACCURACY_TAGS[color], self->accuracies[color]);
    }
}

// Sets the values of the position at `ply`. The score is the one that UCI shows by default.
static void set_values(const Annotator *self, int ply, Remark *remark) {
    const Chances chances = self->review->verdicts[ply].chances;
    const int sign = self->positions->entries[ply].position.side == WHITE ? 1 : -1;
    Score score = {(float)sign * chances.wl, chances.d, 0};
    thousandths_of(score, remark->wdl);
    const float mu = contempt_for_display(&(Contempt){.ratio = 1}, &score, WHITE);
    const int centipawns = (int)mu_centipawns(score, mu, self->review->has_wdl);
    const bool is_mated = ply > 0 && self->review->verdicts[ply - 1].played.mate == 1;
    if (chances.mate)
        snprintf(remark->eval, sizeof remark->eval, "#%d", sign * chances.mate);
    else if (!is_mated)
        snprintf(remark->eval, sizeof remark->eval, "%s%d.%02d", centipawns < 0 ? "-" : "",
                 abs(centipawns) / 100, abs(centipawns) % 100);
}

static int per_cent(float chance) {
    return (int)MAX(lroundf(100 * chance), 1);
}

// Whether the user has a variation of their own that starts with that move.
static bool has_own_variation(const Annotator *self, const Span *span, const SanText *san) {
    const int open = span_find_variation(span, self->game, san->text);
    return open >= 0 && !span_has_added(span, self->game, open);
}

static bool has_own_judgement(const Annotator *self, const Span *span) {
    for (int i = span->first; i < span->end; i++) {
        const PgnItem *item = &self->game->items[i];
        if (item->kind == ITEM_NAG && !item->depth && nag_judges_move(item->number) &&
            !span_has_added(span, self->game, i))
            return true;
    }
    return false;
}

static Remark remark_on(const Annotator *self, int ply, const Span *span) {
    const Verdict *verdict = &self->review->verdicts[ply];
    const Position *position = &self->positions->entries[ply].position;
    Remark remark = {.grade = verdict->grade};
    set_values(self, ply + 1, &remark);
    remark.nag = has_own_judgement(self, span) ? NAG_NONE : grade_nag(verdict->grade);
    if (grade_is_fault(verdict->grade)) {
        remark.best = move_to_san(position, verdict->alternative.moves[0]);
        remark.mate = MAX(verdict->alternative.chances.mate, 0);
        remark.line = has_own_variation(self, span, &remark.best) ? 0 : verdict->alternative.length;
        remark.find = per_cent(verdict->chance_of_alternative);
    } else if (verdict->grade != GRADE_NONE) {
        remark.sacrifice = verdict->is_sacrifice;
        remark.find = per_cent(verdict->chance_of_played);
    }
    if (!self->review->human)
        remark.find = 0;
    if (verdict->grade == GRADE_BLUNDER && verdict->chance_of_played >= NATURAL_CHANCE)
        remark.natural = per_cent(verdict->chance_of_played);
    if (verdict->trap.length && verdict->grade != GRADE_BLUNDER) {
        remark.trap = move_to_san(position, verdict->trap.moves[0]);
        remark.tempts = per_cent(verdict->chance_of_trap);
        remark.trap_line = has_own_variation(self, span, &remark.trap) ? 0 : verdict->trap.length;
    }
    return remark;
}

static void put_remark(Annotator *self, const Remark *remark, const Sentences *sentences) {
    builder_clear(&self->scratch);
    builder_add(&self->scratch, text_of(sentences->text));
    remark_add_commands(remark, &self->scratch);
    pgn_put(&self->writer, &(PgnItem){ITEM_COMMENT, .text = text_trim(builder_text(&self->scratch))});
}

// Copies what is the user's of the span's items from `first` to `end`.
static void put_own_items(Annotator *self, const Span *span, int first, int end) {
    for (int i = first; i < end; i++) {
        PgnItem item = self->game->items[i];
        if (span_has_added(span, self->game, i)) {
            i = item.kind == ITEM_OPEN ? pgn_game_variation_end(self->game, i) : i;
            continue;
        }
        if (item.kind == ITEM_COMMENT && !item.depth)
            item.text = span_own_words(span, item.text, &self->scratch);
        if (item.kind != ITEM_TAG && (item.kind != ITEM_COMMENT || item.text.length))
            pgn_put(&self->writer, &item);
    }
}

static void put_line(Annotator *self, int ply, const Alternative *line, int nag) {
    Position position = self->positions->entries[ply].position;
    pgn_put(&self->writer, &(PgnItem){.kind = ITEM_OPEN});
    for (int i = 0; i < line->length; i++) {
        const Position before = position;
        const SanText san = move_to_san(&before, line->moves[i]);
        pgn_put(&self->writer, &(PgnItem){ITEM_MOVE, .number = before.ply, .san = san});
        if (nag && i == 0)
            pgn_put(&self->writer, &(PgnItem){ITEM_NAG, .number = nag});
        position_play(&before, line->moves[i], &position);
    }
    pgn_put(&self->writer, &(PgnItem){.kind = ITEM_CLOSE});
}

// Ours come after the user's, among the comments and among the variations.
static void put_move(Annotator *self, int ply, const Span *span) {
    const Remark remark = remark_on(self, ply, span);
    const Sentences sentences = remark_sentences(&remark);
    int variations = span->first;
    while (variations < span->end &&
           (self->game->items[variations].kind != ITEM_OPEN || span_has_added(span, self->game, variations)))
        variations++;
    pgn_put(&self->writer, &self->game->items[span->first - 1]);
    if (remark.nag)
        pgn_put(&self->writer, &(PgnItem){ITEM_NAG, .number = remark.nag});
    put_own_items(self, span, span->first, variations);
    put_remark(self, &remark, &sentences);
    put_own_items(self, span, variations, span->end);
    if (remark.line)
        put_line(self, ply, &self->review->verdicts[ply].alternative, NAG_NONE);
    if (remark.trap_line)
        put_line(self, ply, &self->review->verdicts[ply].trap, NAG_BLUNDER);
}

void annotate_game(const PgnGame *game, const Game *positions, const GameReview *review, TextBuilder *out) {
    Annotator self = {game, positions, review, .writer = {.out = out}};
    annotate_heading(game, out);
    put_accuracies(&self);
    if (review->human)
        put_tag(&self.writer, HUMAN_TAG, review->human);
    Span span = span_at(game, 0);
    Remark opening = {0};
    set_values(&self, 0, &opening);
    const Sentences accuracy =
        accuracy_sentence(text_of(self.accuracies[WHITE]), text_of(self.accuracies[BLACK]));
    put_own_items(&self, &span, span.first, span.end);
    put_remark(&self, &opening, &accuracy);
    for (int ply = 0; ply < game->plies; ply++) {
        span = span_at(game, span.end + 1);
        put_move(&self, ply, &span);
    }
    pgn_put_result(&self.writer, game->result);
    out->has_failed |= self.scratch.has_failed;
    builder_free(&self.scratch);
}
