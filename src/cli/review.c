// The review mode: games in, annotated games and a web page out.
#include "review/review.h"

#include <unistd.h>

#include "cli/long_job.h"
#include "cli/modes.h"
#include "cli/position_input.h"
#include "cli/progress_line.h"
#include "cli/result_file.h"
#include "engine/evaluate.h"
#include "os/files.h"
#include "review/page.h"
#include "review/resume.h"

// With fewer for each move, a review overlooks simple tactics.
enum { FEW_VISITS = 50 };

typedef struct Run {
    const Settings *settings;
    const char *input_name;
    PgnStream *games;
    PgnEntry entry;
    EntryStatus status; // Of the entry.
    int64_t bad_count;
    ResultFile output;
    FILE *page; // Its draft, or NULL.
    char page_path[PATH_SIZE];
    TextBuilder annotated, html;
    ProgressLine progress;
    LongJob job;
    bool has_advised;
} Run;

static bool has_entry(const Run *run) {
    return run->status == ENTRY_GAME || run->status == ENTRY_BAD;
}

static bool read_entry(Run *run, Error *error) {
    run->status = pgn_stream_next(run->games, &run->entry, error);
    if (run->status == ENTRY_BAD) {
        notify(progress_notices(&run->progress), "%s, %s; game %lld is copied as it is", run->input_name,
               error->message, (long long)run->entry.number);
        run->bad_count++;
    }
    if (run->status == ENTRY_FAILED)
        error_prefix(error, "cannot read %s", run->input_name);
    return run->status != ENTRY_FAILED;
}

// A failure to write shows when the draft is published.
static void write_html(Run *run) {
    fputs(builder_text(&run->html).start, run->page);
    builder_clear(&run->html);
}

static bool open_page(Run *run, Error *error) {
    const StudySettings *study = &run->settings->study;
    struct stat status;
    if (!study->html[0])
        return true;
    if (is_same_file(study->html, -1, input_path(run->settings), STDIN_FILENO))
        return FAIL(error, "cannot write %s: that is the input", study->html);
    if (is_same_file(study->html, -1, study->output, STDOUT_FILENO))
        return FAIL(error, "cannot write the page to %s: the annotated games go there", study->html);
    if ((stat(study->html, &status) == 0 && !S_ISREG(status.st_mode)) ||
        !system_follow_links(study->html, run->page_path))
        return FAIL(error, "cannot write %s: it is not a plain file", study->html);
    run->page = draft_open(run->page_path, error);
    page_start(&run->html);
    return run->page != NULL;
}

static bool add_to_page(Run *run, Text annotated, Error *error) {
    if (!run->page || !run->entry.game)
        return true;
    if (!page_add_games(&run->html, annotated, error))
        return false;
    write_html(run);
    return true;
}

// After a failure, a page that is there already stays as it is.
static bool close_page(Run *run, bool is_whole, Error *error) {
    if (!run->page)
        return is_whole;
    page_end(&run->html);
    if (is_whole && builder_check(&run->html, error)) {
        write_html(run);
        return draft_publish(run->page, run->page_path, error);
    }
    char draft[PATH_SIZE];
    path_of_draft(run->page_path, draft);
    unlink(draft);
    fclose(run->page);
    return false;
}

// Reads the input as far as the output has whole reviews of it.
static bool skip_finished(Run *run, Error *error) {
    ResultFile *output = &run->output;
    while (has_entry(run)) {
        Text written = result_file_unkept(output);
        const WrittenState state = review_find_written(&run->entry, &written, error);
        if (state == WRITTEN_OTHER)
            return result_file_refuse(output, error);
        if (state == WRITTEN_IN_PART && !output->has_more)
            break;
        if (state == WRITTEN_WHOLE) {
            result_file_keep(output, written.length);
            if (!add_to_page(run, written, error) || !read_entry(run, error))
                return false;
        } else if (state == WRITTEN_FAILED || !result_file_read(output, error)) {
            return false;
        }
    }
    if (output->has_more && !result_file_read(output, error))
        return false;
    if (!has_entry(run) && result_file_unkept(output).length)
        return result_file_refuse(output, error);
    if (output->kept && has_entry(run))
        notify(STDERR_NOTICES, "going on with game %lld, where %s ends", (long long)run->entry.number,
               output->name);
    else if (output->kept)
        notify(STDERR_NOTICES, "%s has all the games already; remove it to review them again", output->name);
    return result_file_resume(output, error);
}

static void show_progress(void *context, double share) {
    Run *run = context;
    const PgnEntry *entry = &run->entry;
    // Of a pipe, only the present game's end can be foreseen.
    progress_show(&run->progress, "game", entry->number,
                  entry->to > 0 ? entry->from + share * (entry->to - entry->from) : share);
}

static void report_game(Run *run, const GameReview *review) {
    const Notifier notices = progress_notices(&run->progress);
    const int64_t visits = review->visits / (review->plies + 1);
    char accuracies[64] = "";
    for (Color color = WHITE; color <= BLACK; color++)
        if (review->accuracy[color] >= 0)
            text_append(accuracies, sizeof accuracies, "%s's accuracy %.1f%%, ",
                        color == WHITE ? "White" : "Black", (double)review->accuracy[color]);
    notify(notices, "game %lld: %s%lld visits a move", (long long)run->entry.number, accuracies,
           (long long)visits);
    if (visits < FEW_VISITS && review->plies >= 20 && !run->settings->study.nodes && !run->has_advised) {
        notify(notices,
               "that is too few to trust; give it more with --nodes or --movetime, or use a smaller net");
        run->has_advised = true;
    }
}

static bool review_entries(Run *run, Reviewer *reviewer, Error *error) {
    for (bool is_first = true; has_entry(run); is_first = false) {
        const bool settles = long_job_should_settle(&run->job);
        if (settles)
            backend_settle(run->job.backend, progress_notices(&run->progress));
        if (is_first || settles || !(run->entry.to > 0))
            progress_start(&run->progress, run->entry.from);
        builder_clear(&run->annotated);
        if (!review_entry(reviewer, &run->entry, &run->annotated, error))
            return false;
        progress_erase(&run->progress);
        if (!result_file_write(&run->output, builder_text(&run->annotated), error) ||
            !add_to_page(run, builder_text(&run->annotated), error))
            return false;
        if (run->entry.game) {
            run->job.visits += reviewer_result(reviewer)->visits;
            report_game(run, reviewer_result(reviewer));
        }
        if (!read_entry(run, error))
            return false;
    }
    return true;
}

static bool review_rest(Run *run, Error *error) {
    const Notifier notices = progress_notices(&run->progress);
    Backend *backend = backend_open(&run->settings->backend, notices, error);
    if (!backend)
        return false;
    settle_if_quick(backend, notices);
    run->job = (LongJob){.backend = backend};
    Tablebase *tables = tablebase_open(run->settings->syzygy_paths, notices);
    const ReviewSetup setup = {backend, tables, run->settings, notices, .progress = show_progress, run};
    Reviewer *reviewer = reviewer_open(&setup, error);
    const bool ok = reviewer && review_entries(run, reviewer, error);
    progress_erase(&run->progress);
    reviewer_close(reviewer);
    tablebase_close(tables);
    backend_close(backend);
    return ok;
}

bool run_review(Settings *settings, Error *error) {
    if (!settings->study.pgn[0] && isatty(STDIN_FILENO))
        return FAIL(error, "name the games, as in: leeward review GAMES.pgn");
    const char *path = input_path(settings);
    Run run = {.settings = settings, .input_name = *path ? path : "standard input"};
    run.games = input_open_games(settings, false, progress_notices(&run.progress), error);
    bool ok = run.games && read_entry(&run, error) &&
              (has_entry(&run) || FAIL(error, "%s holds no game", run.input_name)) &&
              result_file_open(&run.output, settings->study.output, path, error) && open_page(&run, error) &&
              skip_finished(&run, error) && (!has_entry(&run) || review_rest(&run, error));
    ok = close_page(&run, ok, error);
    builder_free(&run.annotated);
    builder_free(&run.html);
    result_file_close(&run.output);
    pgn_stream_close(run.games);
    return ok &&
           (!run.bad_count || FAIL(error, "%lld of the games could not be read", (long long)run.bad_count));
}
