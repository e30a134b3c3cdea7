// PGN as `review` reads it. What it writes for a game is read back, recognised when a run resumes, made into
// a page, and comes out the same from a second review.
#include "review/review.h"

#include "chess/pgn_positions.h"
#include "fuzz.h"
#include "options/options.h"
#include "review/page.h"
#include "review/resume.h"

enum { MOST_PLIES = 60 };

static Reviewer *the_reviewer(void) {
    static Settings settings;
    static Reviewer *reviewer;
    Error error;
    if (!reviewer) {
        settings_init(&settings);
        text_copy(text_of("random"), settings.backend.name, sizeof settings.backend.name);
        settings.search.threads = settings.hash_megabytes = settings.study.nodes = 1;
        settings.search.batch_size = 4;
        settings.search.sticky_endgames = false; // The mate solver would take most of the time.
        const ReviewSetup setup = {backend_open(&settings.backend, (Notifier){0}, &error),
                                   .settings = &settings};
        reviewer = reviewer_open(&setup, &error);
    }
    return reviewer;
}

static void check_second_review(Text first) {
    Error error;
    PgnEntry entry;
    TextBuilder second = {0};
    PgnStream *stream = pgn_stream_of_text(first.start, (size_t)first.length, false, (Notifier){0}, &error);
    const bool ok = pgn_stream_next(stream, &entry, &error) == ENTRY_GAME &&
                    review_entry(the_reviewer(), &entry, &second, &error);
    assert(ok && text_is(first, builder_text(&second).start));
    assert(pgn_stream_next(stream, &entry, &error) == ENTRY_END);
    builder_free(&second);
    pgn_stream_close(stream);
}

static void check_entry(const PgnEntry *entry, Text input) {
    Error error;
    TextBuilder annotated = {0};
    TextBuilder page = {0};
    const bool ok = review_entry(the_reviewer(), entry, &annotated, &error) &&
                    page_add_games(&page, builder_text(&annotated), &error) &&
                    page_add_games(&page, input, &error);
    Text written = builder_text(&annotated);
    assert(ok && review_find_written(entry, &written, &error) == WRITTEN_WHOLE);
    assert(written.length == builder_text(&annotated).length);
    review_find_written(entry, &input, &error);
    if (entry->game)
        check_second_review(written);
    builder_free(&annotated);
    builder_free(&page);
}

// As `analyse --pgn` reads it.
static void walk_positions(const uint8_t *data, size_t size) {
    Error error;
    PgnPositions games = {.stream =
                              pgn_stream_of_text((const char *)data, size, true, (Notifier){0}, &error)};
    for (EntryStatus status;
         (status = pgn_positions_next(&games, &error)) == ENTRY_GAME || status == ENTRY_BAD;)
        assert(status == ENTRY_BAD ||
               (games.played == NO_MOVE) == (games.game.count > games.entry.game->plies));
    pgn_positions_free(&games);
    pgn_stream_close(games.stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    walk_positions(data, size);
    Error error = {0};
    PgnEntry entry;
    PgnStream *stream = pgn_stream_of_text((const char *)data, size, false, (Notifier){0}, &error);
    for (EntryStatus status; (status = pgn_stream_next(stream, &entry, &error)) != ENTRY_END;) {
        assert(status == ENTRY_GAME || error.message[0]);
        if (status == ENTRY_FAILED)
            break;
        if (entry.number <= 2 && (!entry.game || entry.game->plies <= MOST_PLIES))
            check_entry(&entry, text_of(fuzz_text(data, size)));
    }
    pgn_stream_close(stream);
    return 0;
}
