#include "backends/onnx/engine_cache.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "backends/onnx/provider_options.h"
#include "os/cache.h"
#include "os/clock.h"
#include "os/files.h"

// Raise it when the same key would come to mean other engines.
enum { ENGINE_CACHE_VERSION = 1 };

enum { LOCK_POLL_MS = 200 };

static void add_string(CacheKey *key, const char *text) {
    cache_key_add(key, text, strlen(text) + 1);
}

// Two cards of one model share their engines. The device's number counts only if its name is unknown.
static CacheKey key_of(const OnnxSetup *setup) {
    OnnxSetup keyed = *setup;
    keyed.engine_folder[0] = '\0';
    keyed.gpu = *setup->card.name ? 0 : setup->gpu;
    CacheKey key = {setup->provider->backend, setup->model->hash};
    const int numbers[] = {ENGINE_CACHE_VERSION, setup->card.compiler_version, setup->optimize, setup->batch,
                           setup->steps};
    cache_key_add(&key, numbers, sizeof numbers);
    add_string(&key, setup->runtime->version);
    add_string(&key, setup->card.name);
    for (int step = 0; step < setup->steps; step++) {
        ProviderOptions options;
        provider_options_make(&options, &keyed, step);
        for (size_t i = 0; i < options.count; i++) {
            add_string(&key, options.names[i]);
            add_string(&key, options.values[i]);
        }
    }
    return key;
}

void engine_cache_locate(OnnxSetup *setup) {
    char cache[PATH_SIZE];
    char name[64];
    const CacheKey key = key_of(setup);
    snprintf(name, sizeof name, "%s-%016" PRIx64, key.kind, key.hash);
    char *folder = setup->engine_folder;
    if (!cache_folder(cache) || !path_join(folder, cache, name) || !folder_make(folder, &(Error){0}) ||
        (!engine_cache_is_whole(setup) && access(folder, W_OK) != 0))
        folder[0] = '\0';
}

static bool path_of_mark(const OnnxSetup *setup, char path[PATH_SIZE]) {
    return *setup->engine_folder && path_join(path, setup->engine_folder, "whole");
}

bool engine_cache_is_whole(const OnnxSetup *setup) {
    char mark[PATH_SIZE];
    return path_of_mark(setup, mark) && path_is_file(mark);
}

// The mark says what the folder holds, for someone who is clearing out the cache.
bool engine_cache_mark_whole(const OnnxSetup *setup, Error *error) {
    char mark[PATH_SIZE];
    char text[256];
    snprintf(text, sizeof text, "Engines for '%s', built through ONNX Runtime %s\n", setup->card.name,
             setup->runtime->version);
    if (!path_of_mark(setup, mark))
        return FAIL(error, "there is no cache folder for the engine");
    return file_write_whole(mark, text, strlen(text), error);
}

void engine_cache_unmark(const OnnxSetup *setup) {
    char mark[PATH_SIZE];
    if (path_of_mark(setup, mark))
        remove(mark);
}

static void remove_file(const char *path, void *context) {
    (void)context;
    remove(path);
}

void engine_cache_claim(const OnnxSetup *setup) {
    int lock = -1;
    while (!cache_lock(key_of(setup), &lock))
        clock_sleep_ms(LOCK_POLL_MS);
    if (*setup->engine_folder && !engine_cache_is_whole(setup))
        folder_list(setup->engine_folder, remove_file, NULL);
}
