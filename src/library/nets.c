#include "library/nets.h"

#include "engine/evaluate.h"
#include "library/inspector.h"

Backend *nets_refined(SearchResources *resources, bool is_patient, const atomic_bool *stop) {
    Backend *backend = resources->backend;
    if (!backend->can_refine || !(is_patient || settles_quickly(backend)))
        return backend;
    resources->is_in_game = false; // Or it would adopt nothing until the next game.
    while (!*stop && resources_has_refining_left(resources))
        resources_refine(resources, stop);
    return backend;
}

Backend *nets_inspector(Backend **inspector, const SearchResources *resources, Error *error) {
    const Backend *backend = resources->backend;
    if (!backend->net_hash)
        error_set(error, "the %s backend has no net, and so no layers", backend->ops->name);
    else if (!*inspector)
        *inspector = inspector_open(&resources->attempted, error);
    if (*inspector && (*inspector)->net_hash != backend->net_hash) {
        error_set(error, "the net's file has changed since the engine loaded it; open the engine again");
        backend_close(*inspector);
        *inspector = NULL;
    }
    return *inspector;
}
