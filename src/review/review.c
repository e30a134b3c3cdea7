#include "review/review.h"

#include <stdlib.h>
#include <string.h>

#include "os/paths.h"
#include "review/annotate.h"
#include "review/grades.h"
#include "review/human.h"
#include "review/sweeps.h"

// Without a limit of the user's.
enum { MS_PER_GAME = 30000, MOST_MS_PER_MOVE = 1000 };

struct Reviewer {
    Searcher searcher;
    SweepPlan plan;
    Game positions;
    GameReview review;
    char human_name[PATH_SIZE];
};

// Without what would make a value depend on chance or on a side, or end a search early.
static SearchParams impartial(SearchParams params) {
    params.multi_pv = 1;
    params.multi_pv_share = 0;
    params.temperature = (TemperatureParams){0};
    params.noise_share = params.draw_score = params.min_kld_gain = params.nps_limit = 0;
    params.contempt.elo_lead = 0;
    params.nodes_as_playouts = false;
    return params;
}

// A file's name may have any bytes, and a tag may not.
static void name_for_tag(const char *file, char name[PATH_SIZE]) {
    text_copy(text_of(file), name, PATH_SIZE);
    for (char *c = name; *c; c++)
        if (*c < ' ' || *c > '~' || strchr("\"\\", *c))
            *c = '_';
}

Reviewer *reviewer_open(const ReviewSetup *setup, Error *error) {
    const Settings *settings = setup->settings;
    const StudySettings *study = &settings->study;
    if (study->nodes && study->movetime) {
        error_set(error, "give either nodes or movetime, and not both");
        return NULL;
    }
    Reviewer *self = calloc(1, sizeof *self);
    if (!self) {
        error_set(error, "out of memory");
        return NULL;
    }
    self->searcher = (Searcher){.backend = setup->backend,
                                .params = impartial(settings->search),
                                .notifier = setup->notifier,
                                .stop = setup->stop};
    self->plan = (SweepPlan){{study->nodes, study->movetime}, .progress = setup->progress, setup->context};
    const int megabytes =
        settings->ram_limit_megabytes ? settings->ram_limit_megabytes : settings->hash_megabytes;
    name_for_tag(path_name(study->human), self->human_name);
    if (study->human[0])
        self->plan.human = human_open(study->human, setup->notifier, error);
    if ((study->human[0] && !self->plan.human) ||
        !graph_reserve(&self->searcher.graph, MIN(megabytes, MAX_GRAPH_MEGABYTES), error)) {
        reviewer_close(self);
        return NULL;
    }
    self->searcher.graph.tables = setup->tables;
    return self;
}

void reviewer_close(Reviewer *self) {
    if (!self)
        return;
    backend_close(self->plan.human);
    graph_release(&self->searcher.graph);
    game_free(&self->positions);
    free(self->review.verdicts);
    free(self);
}

static bool review_game(Reviewer *self, const PgnGame *game, Error *error) {
    GameReview *review = &self->review;
    free(review->verdicts);
    *review = (GameReview){.plies = game->plies,
                           .verdicts = calloc((size_t)game->plies + 1, sizeof(Verdict)),
                           .human = self->plan.human ? self->human_name : NULL,
                           .has_wdl = self->searcher.backend->traits.has_wdl};
    if (!review->verdicts)
        return FAIL(error, "out of memory");
    if (!pgn_game_start(game, &self->positions, error))
        return false;
    for (int ply = 0, index = -1; ply < game->plies; ply++) {
        index = pgn_game_next_move(game, index + 1);
        review->verdicts[ply].move = game->items[index].move;
        game_push(&self->positions, game->items[index].move);
    }
    SweepPlan plan = self->plan;
    if (!plan.effort.visits && !(plan.effort.milliseconds > 0))
        plan.effort.milliseconds = fmin(MS_PER_GAME / (game->plies + 1.0), MOST_MS_PER_MOVE);
    if (!sweep_game(&self->searcher, &plan, &self->positions, review, error))
        return false;
    for (Color color = WHITE; color <= BLACK; color++)
        review->accuracy[color] = game_accuracy(review, game->start.side, color);
    return true;
}

bool review_entry(Reviewer *self, const PgnEntry *entry, TextBuilder *out, Error *error) {
    if (!entry->game) {
        builder_add(out, entry->text);
        builder_print(out, "\n\n");
    } else if (review_game(self, entry->game, error)) {
        annotate_game(entry->game, &self->positions, &self->review, out);
    } else {
        return false;
    }
    return builder_check(out, error);
}

const GameReview *reviewer_result(const Reviewer *self) {
    return &self->review;
}
