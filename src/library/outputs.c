// The net's outputs for a list of positions, and what their indices stand for.
#include <math.h>

#include "chess/movegen.h"
#include "chess/notation.h"
#include "library/batch.h"
#include "net/policy.h"

_Static_assert((int)LEEWARD_POLICY_SIZE == POLICY_SIZE && (int)LEEWARD_MAX_MOVES >= MAX_MOVES,
               "the public sizes must be ours");

typedef struct Evaluation {
    const char *const *positions;
    size_t count;
    const leeward_outputs *outputs;
} Evaluation;

static void scatter(float *row, float others, const EvalRequest *request, const float *values) {
    for (int i = 0; i < POLICY_SIZE; i++)
        row[i] = others;
    for (int i = 0; i < request->move_count; i++)
        row[request->policy_indices[i]] = values[i];
}

static void deliver(void *context, int64_t index, const MoveList *moves, const EvalRequest *request,
                    const EvalResult *result) {
    const leeward_outputs *outputs = ((const Evaluation *)context)->outputs;
    if (outputs->q)
        outputs->q[index] = result->wl;
    if (outputs->d)
        outputs->d[index] = result->d;
    if (outputs->m)
        outputs->m[index] = result->m;
    if (outputs->logits)
        scatter(outputs->logits + index * POLICY_SIZE, -INFINITY, request, result->logits);
    if (outputs->policy) {
        float priors[MAX_MOVES];
        eval_priors(result, moves->count, 1, priors);
        scatter(outputs->policy + index * POLICY_SIZE, 0, request, priors);
    }
}

static bool evaluate(Call *call, SearchResources *resources, void *context) {
    const Evaluation *evaluation = context;
    leeward_engine *self = call->self;
    if (!evaluation->outputs)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the outputs are NULL");
    if (!batch_check(call, resources->backend, evaluation->positions, evaluation->count))
        return false;
    Backend *backend = nets_refined(resources, false, &self->must_stop);
    const EvalJob job = {.count = (int64_t)evaluation->count,
                         .fetch = batch_fetch,
                         .deliver = deliver,
                         .context = context,
                         .stop = &self->must_stop};
    const bool ok = evaluate_all(backend, &self->settings.search, &job, &call->error);
    resources->is_broken |= !ok && call->error.code != ERROR_STOPPED; // The next call then opens it anew.
    return ok;
}

leeward_status leeward_evaluate(leeward_engine *engine, const char *const *positions, size_t count,
                                const leeward_outputs *outputs, leeward_error *error) {
    Call call;
    Evaluation evaluation = {positions, count, outputs};
    return call_end(&call, call_begin(&call, engine, NULL) && call_run(&call, evaluate, &evaluation), error);
}

static void fill_view(const Position *position, InputFormat format, bool chess960, leeward_view *view) {
    const Orientation orientation = planes_orientation(position, format);
    MoveList moves;
    generate_moves(position, &moves);
    *view = (leeward_view){.move_count = moves.count};
    policy_indices(&moves, orientation, view->indices);
    for (int i = 0; i < moves.count; i++)
        text_copy(text_of(move_to_uci(moves.moves[i], chess960).text), view->moves[i], sizeof view->moves[i]);
    for (int square = 0; square < SQUARES; square++)
        view->squares[orient_square(orientation, square)] = (uint8_t)square;
}

static bool find_view(Call *call, const char *position, int input_format, bool chess960, leeward_view *view) {
    if (!position || !view)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the position or the view is NULL");
    if (!input_format_exists(input_format) && input_format != INPUT_CERES)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "there is no input format %d", input_format);
    Game game = {0};
    const bool ok = call_parse(call, &game, position, -1);
    if (ok)
        fill_view(game_position(&game), (InputFormat)input_format, chess960, view);
    game_free(&game);
    return ok;
}

leeward_status leeward_view_of(const char *position, int input_format, int chess960, leeward_view *view,
                               leeward_error *error) {
    Call call;
    call_begin_alone(&call);
    return call_end(&call, find_view(&call, position, input_format, chess960, view), error);
}

void leeward_policy_move(int index, char move[6]) {
    static const char *const PROMOTIONS[] = {
        [POLICY_QUEEN] = "q", [POLICY_ROOK] = "r", [POLICY_BISHOP] = "b", [POLICY_PLAIN] = ""};
    move[0] = '\0';
    if (index < 0 || index >= POLICY_SIZE)
        return;
    const PolicyMove *known = policy_move(index);
    text_append(move, sizeof(MoveText), "%s%s",
                move_to_uci(move_make(known->from, known->to, MOVE_PLAIN), true).text,
                PROMOTIONS[known->promotion]);
}
