// The analyse mode: positions in, the result of a search of each out, as JSON lines.
#include <stdlib.h>

#include "chess/notation.h"
#include "cli/long_job.h"
#include "cli/modes.h"
#include "cli/position_input.h"
#include "cli/progress_line.h"
#include "cli/result_file.h"
#include "engine/evaluate.h"
#include "engine/search_stream.h"
#include "os/clock.h"

// A line of the output that waits for its turn.
typedef struct Row {
    TextBuilder line; // Its start; or all of it, for bad input.
    EntryStatus status;
    double share;
} Row;

typedef struct Run {
    const Settings *settings;
    PositionInput input;
    ResultFile output;
    ProgressLine progress;
    LongJob job;
    SearchStream *searches;
    Row *rows; // A ring, by the lines' numbers.
    int capacity;
    int64_t read, written;
} Run;

static void read_row(Run *run, Row *row, Error *error) {
    row->status = position_input_next(&run->input, &row->line, error);
    row->share = run->input.share;
    if (row->status == ENTRY_GAME) {
        add_game_over(&row->line, run->input.game);
        builder_print(&row->line, "\"bestmove\":");
    }
}

static void add_move(const Run *run, TextBuilder *line, const char *before, Move move) {
    builder_add(line, text_of(before));
    if (move == NO_MOVE)
        builder_add(line, text_of("null"));
    else
        builder_add_json(line, text_of(move_to_uci(move, run->settings->display.chess960).text));
}

// `score` is NULL if there is none.
static void add_score(TextBuilder *line, const Score *score, int mate) {
    if (score) // Adding 0 keeps a draw from being printed as -0.
        builder_print(line, ",\"q\":%.6g,\"d\":%.6g", (double)score->wl + 0.0, (double)score->d);
    else
        builder_add(line, text_of(",\"q\":null,\"d\":null"));
    if (mate)
        builder_print(line, ",\"mate\":%d", mate);
    else
        builder_add(line, text_of(",\"mate\":null"));
}

static void add_analysis(const Run *run, TextBuilder *line, const Analysis *analysis) {
    add_move(run, line, "", analysis->best);
    add_score(line, &analysis->score, analysis->mate);
    builder_print(line, ",\"nodes\":%lld,\"moves\":[", (long long)analysis->nodes);
    for (const MoveAnalysis *move = analysis->moves; move < analysis->moves + analysis->move_count; move++) {
        add_move(run, line, move == analysis->moves ? "{\"move\":" : ",{\"move\":", move->move);
        builder_print(line, ",\"visits\":%u,\"prior\":%.6g", move->visits, (double)move->prior);
        add_score(line, move->has_score ? &move->score : NULL, move->mate);
        for (int i = 0; i < move->pv_length; i++)
            add_move(run, line, i ? "," : ",\"pv\":[", move->pv[i]);
        builder_add(line, text_of("]}"));
    }
    builder_print(line, "]}\n");
}

static bool write_oldest(Run *run, int64_t *evaluations, Error *error) {
    Row *row = &run->rows[run->written++ % run->capacity];
    if (row->status == ENTRY_GAME) {
        Analysis *analysis = search_stream_take(run->searches, error);
        if (!analysis)
            return false;
        add_analysis(run, &row->line, analysis);
        *evaluations += analysis->evaluations;
        free(analysis);
    }
    if (run->output.is_terminal)
        progress_erase(&run->progress);
    if (!builder_check(&row->line, error) ||
        !result_file_write(&run->output, builder_text(&row->line), error))
        return false;
    progress_show(&run->progress, "position", run->written, row->share);
    return true;
}

// Reads the input as far as the output has whole lines for it. `row` is then the first that has none.
static bool skip_finished(Run *run, Row *row, Error *error) {
    ResultFile *output = &run->output;
    for (;; run->read++, run->written++) {
        const char *end = NULL;
        Text old = result_file_unkept(output);
        for (; !(end = memchr(old.start, '\n', (size_t)old.length)) && output->has_more;
             old = result_file_unkept(output))
            if (!result_file_read(output, error))
                return false;
        read_row(run, row, error);
        if (row->status == ENTRY_FAILED)
            return false;
        const Text start = builder_text(&row->line);
        if ((row->status == ENTRY_END && old.length) ||
            memcmp(old.start, start.start, (size_t)MIN(old.length, start.length)) != 0)
            return result_file_refuse(output, error);
        if (!end)
            break;
        result_file_keep(output, (int)(end + 1 - old.start));
    }
    if (run->written && row->status == ENTRY_END)
        notify(STDERR_NOTICES, "%s has all the results already; remove it to search again", output->name);
    else if (run->written)
        notify(STDERR_NOTICES, "going on after the %lld lines of %s", (long long)run->written, output->name);
    return result_file_resume(output, error);
}

static bool start_search(Run *run, Error *error) {
    run->job.visits += run->settings->study.analysis_nodes;
    if (long_job_should_settle(&run->job)) {
        search_stream_pause(run->searches);
        const double start_time = clock_ms();
        backend_settle(run->job.backend, progress_notices(&run->progress));
        progress_leave_out(&run->progress, clock_ms() - start_time);
    }
    return search_stream_put(run->searches, run->input.game, error);
}

// The first row that is to be searched has been read.
static bool search_all(Run *run, Error *error) {
    const int64_t skipped = run->written;
    int64_t evaluations = 0;
    Row *row = &run->rows[run->read % run->capacity];
    progress_start(&run->progress, skipped ? row->share : 0);
    for (; row->status == ENTRY_GAME || row->status == ENTRY_BAD; read_row(run, row, error)) {
        if (row->status == ENTRY_GAME && !start_search(run, error))
            return false;
        row = &run->rows[++run->read % run->capacity];
        while (run->read - run->written == run->capacity ||
               (run->read > run->written && position_input_is_idle(&run->input)))
            if (!write_oldest(run, &evaluations, error))
                return false;
    }
    // What came before a part that cannot be read is still worth having.
    const Error unreadable = row->status == ENTRY_FAILED ? *error : (Error){0};
    while (run->written < run->read)
        if (!write_oldest(run, &evaluations, error))
            return false;
    const double milliseconds = fmax(clock_ms() - run->progress.start_time, 1);
    notify(progress_notices(&run->progress),
           "%lld positions, %.0f evaluations/s, in batches that were %.0f%% full",
           (long long)(run->written - skipped), 1000 * (double)evaluations / milliseconds,
           100 * search_stream_fullness(run->searches));
    *error = unreadable;
    return !unreadable.message[0];
}

static bool analyse_rest(Run *run, Backend *backend, const Tablebase *tables, Error *error) {
    run->job = (LongJob){.backend = backend};
    run->searches =
        search_stream_open(backend, tables, run->settings, run->settings->study.analysis_nodes, error);
    if (!run->searches)
        return false;
    run->capacity = search_stream_room(run->searches);
    run->rows = calloc((size_t)run->capacity, sizeof *run->rows);
    Row first = {0};
    bool ok = (run->rows || FAIL(error, "out of memory")) && skip_finished(run, &first, error);
    if (ok) {
        run->rows[run->read % run->capacity] = first;
        ok = first.status == ENTRY_END || search_all(run, error);
    } else {
        builder_free(&first.line);
    }
    search_stream_close(run->searches);
    for (int i = 0; run->rows && i < run->capacity; i++)
        builder_free(&run->rows[i].line);
    free(run->rows);
    return ok && position_input_check(&run->input, error);
}

bool run_analyse(Settings *settings, Error *error) {
    Run run = {.settings = settings};
    const Notifier notices = progress_notices(&run.progress);
    Backend *backend = NULL;
    if (position_input_open(&run.input, settings, true, notices, error) &&
        result_file_open(&run.output, settings->study.output, input_path(settings), error))
        backend = backend_open(&settings->backend, notices, error);
    bool ok = false;
    if (backend) {
        settle_if_quick(backend, notices);
        Tablebase *tables = tablebase_open(settings->syzygy_paths, notices);
        ok = analyse_rest(&run, backend, tables, error);
        tablebase_close(tables);
    }
    progress_erase(&run.progress);
    backend_close(backend);
    result_file_close(&run.output);
    position_input_close(&run.input);
    return ok;
}
