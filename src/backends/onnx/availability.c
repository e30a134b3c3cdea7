#include "backends/onnx/availability.h"

#include "backends/onnx/session.h"

static Availability try_provider(OnnxSetup *setup, const Provider *provider, KeyList keys, Error *error) {
    if (!setup_find_runtime(setup, provider, keys, error))
        return ONNX_ABSENT;
    return session_try_provider(setup, error) ? ONNX_READY : ONNX_BROKEN;
}

Availability onnx_availability(const Provider *provider, KeyList keys, OnnxCard *card, Error *error) {
    OnnxSetup setup;
    const Availability availability = try_provider(&setup, provider, keys, error);
    if (card)
        *card = setup.card;
    return availability;
}

// Providers may come from different copies of the runtime.
void onnx_survey(KeyList keys, Notifier lines) {
    const Runtime *described = NULL;
    for (const Provider *provider = PROVIDERS; provider < PROVIDERS + PROVIDER_COUNT; provider++) {
        OnnxSetup setup;
        Error error;
        const Availability availability = try_provider(&setup, provider, keys, &error);
        const Runtime *runtime = setup.runtime;
        if (!runtime && provider->kind == PROVIDER_CPU) {
            notify(lines, "ONNX Runtime: %s", error.message);
            return;
        }
        if (runtime && runtime != described) {
            notify(lines, "ONNX Runtime: version %s, in %s; providers: %s", runtime->version, runtime->file,
                   runtime->providers);
            described = runtime;
        }
        if (availability == ONNX_BROKEN || (!runtime && provider == provider_for_machine()))
            notify(lines, "%s: %s", provider->backend, error.message);
        else if (availability == ONNX_READY && provider->kind != PROVIDER_CPU)
            notify(lines, "%s: its provider starts%s%s", provider->backend, *setup.card.name ? ", on " : "",
                   setup.card.name);
    }
}
