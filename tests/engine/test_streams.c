// Many positions at once: their searches, and their evaluations.
#include <stdlib.h>

#include "backends/samples.h"
#include "chess/movegen.h"
#include "chess/notation.h"
#include "engine/evaluate.h"
#include "engine/search_stream.h"
#include "options/options.h"
#include "os/clock.h"
#include "unit.h"

enum { SAMPLES = 30 };

typedef struct Rig {
    Settings settings;
    Backend *backend;
    Sample samples[SAMPLES];
    Error error;
} Rig;

// Like a GPU, the random backend wants batches of 256.
static Rig *rig_open(int threads) {
    Rig *rig = calloc(1, sizeof *rig);
    settings_init(&rig->settings);
    rig->settings.search.threads = threads;
    rig->backend = backend_open(&(BackendChoice){.name = "random"}, (Notifier){0}, &rig->error);
    assert_non_null(rig->backend);
    for (int i = 0; i < SAMPLES; i++)
        assert_true(sample_number(&rig->samples[i], i, &rig->error));
    return rig;
}

static void rig_close(Rig *rig) {
    for (int i = 0; i < SAMPLES; i++)
        game_free(&rig->samples[i].game);
    backend_close(rig->backend);
    free(rig);
}

static SearchStream *open_stream(Rig *rig, int64_t nodes) {
    SearchStream *stream = search_stream_open(rig->backend, NULL, &rig->settings, nodes, &rig->error);
    assert_non_null(stream);
    return stream;
}

static Analysis *search_alone(Rig *rig, const Game *game, int nodes) {
    SearchStream *stream = open_stream(rig, nodes);
    assert_true(search_stream_put(stream, game, &rig->error));
    Analysis *result = search_stream_take(stream, &rig->error);
    assert_non_null(result);
    search_stream_close(stream);
    return result;
}

static void assert_same(const Analysis *a, const Analysis *b) {
    assert_int_equal(a->position.key, b->position.key);
    assert_int_equal(a->nodes, b->nodes);
    for (int i = 0; i < a->move_count; i++) {
        assert_int_equal(a->moves[i].visits, b->moves[i].visits);
        assert_true(a->moves[i].score.wl == b->moves[i].score.wl);
        assert_int_equal(a->moves[i].pv_length, b->moves[i].pv_length);
        assert_memory_equal(a->moves[i].pv, b->moves[i].pv, (size_t)a->moves[i].pv_length * sizeof(Move));
    }
}

// Each result must be that of the same position searched alone. Returns how full the batches were.
static double search_and_compare(Rig *rig, int count, int nodes, int pause_interval) {
    Analysis *alone[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        alone[i] = search_alone(rig, &rig->samples[i].game, nodes);
    SearchStream *stream = open_stream(rig, nodes);
    for (int put = 0, taken = 0; taken < count; taken++) {
        while (put < count && search_stream_room(stream))
            assert_true(search_stream_put(stream, &rig->samples[put++ % SAMPLES].game, &rig->error));
        Analysis *result = search_stream_take(stream, &rig->error);
        assert_non_null(result);
        assert_same(result, alone[taken % SAMPLES]);
        free(result);
        if (taken % pause_interval == pause_interval - 1) {
            search_stream_pause(stream);
            assert_non_null(backend_lane(rig->backend, 0, MIN(256 + taken, MAX_BATCH), &rig->error));
        }
    }
    const double fullness = search_stream_fullness(stream);
    search_stream_close(stream);
    for (int i = 0; i < SAMPLES; i++)
        free(alone[i]);
    return fullness;
}

TEST(small_searches_fill_large_batches) {
    Rig *rig = rig_open(2);
    assert_true(search_and_compare(rig, 2500, 100, INT32_MAX) > 0.9);
    rig_close(rig);
}

TEST(threads_give_a_stream_in_order_across_pauses) {
    Rig *rig = rig_open(3);
    rig->settings.search.batch_size = 11;
    search_and_compare(rig, 300, 100, 7);
    rig_close(rig);
}

TEST(a_stream_reports_mates_lines_and_ended_games) {
    Rig *rig = rig_open(1);
    Game games[] = {game_of("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"),
                    game_of("startpos moves f2f3 e7e5 g2g4 d8h4"), game_of("startpos")};
    Analysis *mate = search_alone(rig, &games[0], 10);
    assert_string_equal(move_to_uci(mate->best, false).text, "a1a6");
    assert_true(mate->mate == 2 && mate->moves[0].pv_length == 3 && mate->score.wl == 1);
    Analysis *ended = search_alone(rig, &games[1], 10);
    assert_true(ended->best == NO_MOVE && ended->move_count == 0 && ended->score.wl == -1);
    Analysis *start = search_alone(rig, &games[2], 2000);
    assert_true(start->nodes == 2000 && start->move_count == 20 && start->moves[3].pv_length > 1);
    for (int i = 0; i < COUNT_OF(games); i++)
        game_free(&games[i]);
    free(mate);
    free(ended);
    free(start);
    rig_close(rig);
}

static void stop_soon(void *stream) {
    clock_sleep_ms(20);
    search_stream_stop(stream);
}

TEST(threads_stop_a_stream_that_is_awaited) {
    Rig *rig = rig_open(2);
    rig->settings.hash_megabytes = 16;
    SearchStream *stream = open_stream(rig, 1000000000);
    Thread stopper;
    assert_true(search_stream_put(stream, &rig->samples[0].game, &rig->error));
    assert_true(thread_start(&stopper, stop_soon, stream, &rig->error));
    assert_null(search_stream_take(stream, &rig->error));
    assert_int_equal(rig->error.code, ERROR_STOPPED);
    thread_join(&stopper);
    search_stream_close(stream);
    rig_close(rig);
}

typedef struct Values {
    const Rig *rig;
    int64_t first_bad;
    float wl[2000];
} Values;

static const Game *fetch(void *context, int64_t index, Game *scratch, Error *error) {
    (void)scratch;
    const Values *values = context;
    error_set(error, "%d", (int)index);
    return index < values->first_bad ? &values->rig->samples[index % SAMPLES].game : NULL;
}

static void deliver(void *context, int64_t index, const MoveList *moves, const EvalRequest *request,
                    const EvalResult *result) {
    ((Values *)context)->wl[index] = moves->count == request->move_count ? result->wl : NAN;
}

TEST(threads_evaluate_each_position_and_name_the_first_bad_one) {
    Rig *rig = rig_open(3);
    Values values = {.rig = rig, .first_bad = INT64_MAX};
    const EvalJob job = {
        .count = COUNT_OF(values.wl), .fetch = fetch, .deliver = deliver, .context = &values};
    assert_true(evaluate_all(rig->backend, &rig->settings.search, &job, &rig->error));
    for (int i = SAMPLES; i < job.count; i++)
        assert_true(values.wl[i] == values.wl[i - SAMPLES] && values.wl[i] != values.wl[i - 1]);
    values.first_bad = 500;
    assert_false(evaluate_all(rig->backend, &rig->settings.search, &job, &rig->error));
    assert_string_equal(rig->error.message, "500");
    rig_close(rig);
}
