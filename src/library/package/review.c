// The review of one game, and the page for reviewed games.
#include "review/review.h"

#include <stdlib.h>

#include "chess/notation.h"
#include "library/handle.h"
#include "library/package/package.h"
#include "review/grades.h"
#include "review/page.h"

_Static_assert(sizeof(((leeward_verdict *)0)->line) >= MAX_SHOWN_PLIES * sizeof(MoveText), "a line must fit");

static void write_line(char *text, size_t size, const Alternative *line, bool chess960) {
    for (int i = 0; i < line->length; i++)
        text_append(text, size, "%s%s", i ? " " : "", move_to_uci(line->moves[i], chess960).text);
}

static void write_verdict(leeward_verdict *out, const Verdict *verdict, const Position *position,
                          bool chess960) {
    const Alternative *other = &verdict->alternative;
    *out = (leeward_verdict){.drop = verdict_drop(verdict),
                             .q = verdict->played.wl,
                             .d = verdict->played.d,
                             .mate = verdict->played.mate,
                             .line_q = other->chances.wl,
                             .line_d = other->chances.d,
                             .line_mate = other->chances.mate,
                             .human_played = verdict->chance_of_played,
                             .human_line = verdict->chance_of_alternative,
                             .human_trap = verdict->chance_of_trap};
    text_append(out->move, sizeof out->move, "%s", move_to_uci(verdict->move, chess960).text);
    text_append(out->san, sizeof out->san, "%s", move_to_san(position, verdict->move).text);
    if (verdict->grade != GRADE_NONE)
        text_append(out->grade, sizeof out->grade, "%s", grade_name(verdict->grade));
    write_line(out->line, sizeof out->line, other, chess960);
    write_line(out->trap, sizeof out->trap, &verdict->trap, chess960);
}

static leeward_review *convert(const GameReview *review, const PgnGame *game, Text pgn, bool chess960) {
    leeward_review *out =
        malloc(sizeof *out + (size_t)review->plies * sizeof(leeward_verdict) + (size_t)pgn.length + 1);
    if (!out)
        return NULL;
    leeward_verdict *verdicts = (leeward_verdict *)(out + 1);
    char *text = (char *)(verdicts + review->plies);
    text_copy(pgn, text, (size_t)pgn.length + 1);
    *out = (leeward_review){text, review->accuracy[WHITE], review->accuracy[BLACK], review->plies, verdicts};
    Position position = game->start;
    for (int ply = 0; ply < review->plies; ply++) {
        const Position before = position;
        write_verdict(&verdicts[ply], &review->verdicts[ply], &before, chess960);
        position_play(&before, review->verdicts[ply].move, &position);
    }
    return out;
}

typedef struct Request {
    const char *pgn;
    const leeward_review_options *options;
    leeward_review **review;
} Request;

static bool read_options(Call *call, const leeward_review_options *options, StudySettings *study) {
    study->nodes = options->nodes;
    study->movetime = options->movetime;
    return text_copy(text_of(options->human ? options->human : ""), study->human, sizeof study->human) ||
           REFUSE(call, LEEWARD_BAD_ARGUMENT, "the human net's path is too long");
}

static bool review_one(Call *call, SearchResources *resources, const PgnEntry *entry,
                       leeward_review **review) {
    leeward_engine *self = call->self;
    const ReviewSetup setup = {.backend = nets_refined(resources, false, &self->must_stop),
                               .tables = resources->tables,
                               .settings = &self->settings,
                               .notifier = resources->notices,
                               .stop = &self->must_stop};
    TextBuilder annotated = {0};
    Reviewer *reviewer = reviewer_open(&setup, &call->error);
    bool ok = reviewer && review_entry(reviewer, entry, &annotated, &call->error);
    if (ok) {
        *review = convert(reviewer_result(reviewer), entry->game, builder_text(&annotated),
                          self->settings.display.chess960);
        ok = *review || FAIL(&call->error, "out of memory");
    }
    reviewer_close(reviewer);
    builder_free(&annotated);
    return ok;
}

static bool review_text(Call *call, SearchResources *resources, void *context) {
    const Request *request = context;
    if (!read_options(call, request->options, &call->self->settings.study))
        return false;
    PgnStream *stream =
        pgn_stream_of_text(request->pgn, strlen(request->pgn), false, resources->notices, &call->error);
    if (!stream)
        return false;
    PgnEntry entry;
    error_set(&call->error, "the text holds no game");
    const bool ok = pgn_stream_next(stream, &entry, &call->error) == ENTRY_GAME &&
                    review_one(call, resources, &entry, request->review);
    pgn_stream_close(stream);
    return ok;
}

leeward_status leeward_review_game(leeward_engine *engine, const char *pgn,
                                   const leeward_review_options *options, leeward_review **review,
                                   leeward_error *error) {
    Call call;
    Request request = {pgn, options, review};
    return call_end(&call, call_begin(&call, engine, NULL) && call_run(&call, review_text, &request), error);
}

static bool write_page(const char *const *pgns, size_t count, char **html, Error *error) {
    TextBuilder page = {0};
    bool ok = true;
    page_start(&page);
    for (size_t i = 0; i < count && ok; i++)
        ok = page_add_games(&page, text_of(pgns[i]), error);
    page_end(&page);
    ok = ok && builder_check(&page, error);
    *html = ok ? page.buffer.data : NULL;
    if (!ok)
        builder_free(&page);
    return ok;
}

leeward_status leeward_review_page(const char *const *pgns, size_t count, char **html, leeward_error *error) {
    Call call;
    call_begin_alone(&call);
    return call_end(&call, write_page(pgns, count, html, &call.error), error);
}
