// The inside of the net: its input planes, and the activations of its layers.
#include <stdlib.h>

#include "library/batch.h"
#include "library/inspector.h"

_Static_assert((int)LEEWARD_PLANES == INPUT_PLANES, "the public size must be ours");

typedef struct Encoding {
    const char *const *positions;
    size_t count;
    float *planes;
} Encoding;

static bool encode(Call *call, SearchResources *resources, void *context) {
    const Encoding *encoding = context;
    const InputFormat format = resources->backend->traits.input_format;
    if (encoding->count && (!encoding->positions || !encoding->planes))
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the positions or the planes are NULL");
    if (format == INPUT_CERES)
        return FAIL(&call->error, "a net of Ceres's kind takes a row for each square, and no planes");
    Game game = {0};
    bool ok = true;
    for (size_t i = 0; i < encoding->count && ok; i++) {
        InputPlanes planes;
        ok = call->self->must_stop ? error_stopped(&call->error, "the encoding")
                                   : call_parse(call, &game, encoding->positions[i], (int64_t)i);
        if (ok) {
            planes_encode(&game, format, call->self->settings.search.history_fill, &planes);
            planes_to_floats(&planes, encoding->planes + i * INPUT_PLANES * SQUARES);
        }
    }
    game_free(&game);
    return ok;
}

leeward_status leeward_planes(leeward_engine *engine, const char *const *positions, size_t count,
                              float *planes, leeward_error *error) {
    Call call;
    Encoding encoding = {.positions = positions, .count = count};
    encoding.planes = planes;
    return call_end(&call, call_begin(&call, engine, NULL) && call_run(&call, encode, &encoding), error);
}

typedef struct Listing {
    leeward_layer **layers;
    size_t *count;
} Listing;

static bool list_layers(Call *call, SearchResources *resources, void *context) {
    const Listing *listing = context;
    if (!listing->layers || !listing->count)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "there is no place for the layers or their count");
    *listing->layers = NULL;
    const Backend *inspector = nets_inspector(&call->self->inspector, resources, &call->error);
    if (!inspector)
        return false;
    const int count = inspector_layer_count(inspector);
    leeward_layer *layers = malloc((size_t)count * sizeof *layers);
    if (!layers)
        return FAIL(&call->error, "out of memory");
    for (int i = 0; i < count; i++)
        layers[i] = inspector_layer(inspector, i);
    *listing->layers = layers;
    *listing->count = (size_t)count;
    return true;
}

leeward_status leeward_layers(leeward_engine *engine, leeward_layer **layers, size_t *count,
                              leeward_error *error) {
    Call call;
    Listing listing = {.layers = layers};
    listing.count = count;
    return call_end(&call, call_begin(&call, engine, NULL) && call_run(&call, list_layers, &listing), error);
}

typedef struct Inspection {
    const char *const *positions;
    size_t count;
    const char *const *names;
    float *const *outputs;
    size_t name_count;
    Capture *captures;
} Inspection;

static bool find_layer(Call *call, const Backend *inspector, const char *name, Capture *capture) {
    if (!name || !capture->rows)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "a layer's name or output is NULL");
    for (capture->layer = 0; capture->layer < inspector_layer_count(inspector); capture->layer++)
        if (strcmp(name, inspector_layer(inspector, capture->layer).name) == 0)
            return true;
    return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the net has no layer '%.200s'", name);
}

static BatchStatus compute(void *context, int64_t first, Lane *lane) {
    const Inspection *inspection = context;
    return inspector_run(lane, inspection->captures, (int)inspection->name_count, first);
}

static bool inspect(Call *call, SearchResources *resources, void *context) {
    Inspection *inspection = context;
    leeward_engine *self = call->self;
    if (!inspection->names || !inspection->outputs || inspection->name_count > INT16_MAX)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the names or the outputs are NULL, or too many");
    if (!batch_check(call, resources->backend, inspection->positions, inspection->count))
        return false;
    Backend *inspector = nets_inspector(&self->inspector, resources, &call->error);
    if (!inspector)
        return false;
    inspection->captures = calloc(inspection->name_count + 1, sizeof(Capture));
    bool ok = inspection->captures || FAIL(&call->error, "out of memory");
    for (size_t i = 0; ok && i < inspection->name_count; i++) {
        inspection->captures[i].rows = inspection->outputs[i];
        ok = find_layer(call, inspector, inspection->names[i], &inspection->captures[i]);
    }
    const EvalJob job = {.count = (int64_t)inspection->count,
                         .fetch = batch_fetch,
                         .compute = compute,
                         .context = context,
                         .stop = &self->must_stop};
    ok = ok && evaluate_all(inspector, &self->settings.search, &job, &call->error);
    free(inspection->captures);
    return ok;
}

leeward_status leeward_activations(leeward_engine *engine, const char *const *positions, size_t count,
                                   const char *const *names, float *const *outputs, size_t name_count,
                                   leeward_error *error) {
    Call call;
    Inspection inspection = {positions, count, names, outputs, name_count, NULL};
    return call_end(&call, call_begin(&call, engine, NULL) && call_run(&call, inspect, &inspection), error);
}
