#include "backends/onnx/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/onnx/locate.h"
#include "os/library.h"
#include "os/log.h"
#include "os/paths.h"
#include "os/thread.h"

enum { MAX_RUNTIMES = 16 };

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER; // Guards the two below.
static Runtime runtimes[MAX_RUNTIMES];
static int runtime_count;

static _Thread_local Notifier thread_listener;

// Recent releases report to their maker over the network as they start, unless this variable is set. The
// environment can only be changed safely while the process has one thread.
__attribute__((constructor)) static void forbid_telemetry(void) {
    static char setting[] = "ORT_DISABLE_TELEMETRY=1";
    if (!getenv("ORT_DISABLE_TELEMETRY"))
        putenv(setting);
}

void runtime_listen(Notifier listener) {
    thread_listener = listener;
}

// Left alone, the runtime would write to standard error, in colour.
static void receive_log(void *context, unsigned severity, const char *category, const char *name,
                        const char *place, const char *message) {
    (void)context, (void)category, (void)name, (void)place;
    if (severity >= ORT_LOG_WARNING)
        LOG("ONNX Runtime: ", message);
    notify(thread_listener, "%s", message);
}

// A message may start with the C++ functions that have passed the failure on, which can crowd out its cause.
static const char *without_preamble(const char *message) {
    static const char *const ENDS[] = {"[ONNXRuntimeError] : 1 : FAIL : ", " = void] "};
    for (int i = 0; i < COUNT_OF(ENDS); i++)
        for (const char *end; (end = strstr(message, ENDS[i]));)
            message = end + strlen(ENDS[i]);
    return message;
}

bool runtime_check(const Runtime *runtime, OrtStatus *status, Error *error) {
    if (!status)
        return true;
    const char *rest = without_preamble(runtime->api.GetErrorMessage(status));
    *error = (Error){0};
    for (Text word; (word = text_next_word(&rest)).length;)
        text_append(error->message, sizeof error->message, "%s%.*s", *error->message ? " " : "",
                    TEXT_ARGS(word));
    runtime->api.ReleaseStatus(status);
    return false;
}

Text runtime_short_name(Text provider) {
    static const char SUFFIX[] = "ExecutionProvider";
    const int length = provider.length - (int)strlen(SUFFIX);
    if (length > 0 && memcmp(provider.start + length, SUFFIX, strlen(SUFFIX)) == 0)
        provider.length = length;
    return provider;
}

bool runtime_has_provider(const Runtime *runtime, Text provider) {
    for (Text rest = text_of(runtime->providers); rest.length;) {
        const Text name = text_trim(text_next_part(&rest, ','));
        if (name.length == provider.length && memcmp(name.start, provider.start, (size_t)name.length) == 0)
            return true;
    }
    return false;
}

static bool list_providers(Runtime *runtime, Error *error) {
    char **names = NULL;
    int count = 0;
    if (!runtime_check(runtime, runtime->api.GetAvailableProviders(&names, &count), error))
        return false;
    for (int i = 0; i < count; i++)
        text_append(runtime->providers, sizeof runtime->providers, "%s%.*s", i ? ", " : "",
                    TEXT_ARGS(runtime_short_name(text_of(names[i]))));
    return runtime_check(runtime, runtime->api.ReleaseAvailableProviders(names, count), error);
}

// A library that is asked for a table which it lacks prints to standard error, so its version is read first.
static bool read_table(Runtime *runtime, const OrtApiBase *base, Error *error) {
    snprintf(runtime->version, sizeof runtime->version, "%s", base->GetVersionString());
    Text rest = text_of(runtime->version);
    int64_t major = 0;
    int64_t minor = 0;
    text_to_integer(text_next_part(&rest, '.'), &major);
    text_to_integer(text_next_part(&rest, '.'), &minor);
    runtime->release = (int)CLAMP(1000 * (major - 1) + minor, 0, INT32_MAX);
    const OrtSlot *table = runtime->release >= ORT_TABLE_VERSION ? base->GetApi(ORT_TABLE_VERSION) : NULL;
    if (!table)
        return FAIL(error, "%s is ONNX Runtime %s, which is too old: 1.%d is the least", runtime->file,
                    runtime->version, ORT_TABLE_VERSION);
#define COPY_SLOT(place, result, name, parameters) memcpy(&runtime->api.name, &table[place], sizeof(OrtSlot));
    ORT_FUNCTIONS(COPY_SLOT)
    return true;
}

static Runtime *open_file(const char *file, Error *error) {
    for (int i = 0; i < runtime_count; i++)
        if (strcmp(runtimes[i].file, file) == 0)
            return &runtimes[i];
    if (runtime_count == MAX_RUNTIMES) {
        error_set(error, "more than %d copies of ONNX Runtime have been opened", MAX_RUNTIMES);
        return NULL;
    }
    Runtime *runtime = &runtimes[runtime_count];
    *runtime = (Runtime){0};
    text_append(runtime->file, sizeof runtime->file, "%s", file);
    const OrtApiBase *(*get_base)(void) = NULL;
    if (!library_load(file, "", &(LibrarySymbol){"OrtGetApiBase", &get_base}, 1, error) ||
        !read_table(runtime, get_base(), error) || !list_providers(runtime, error))
        return NULL;
    runtime_count++;
    return runtime;
}

static bool start(Runtime *runtime, Error *error) {
    const OrtFunctions *api = &runtime->api;
    if (runtime->environment)
        return true;
    OrtStatus *status =
        api->CreateEnvWithCustomLogger(receive_log, NULL, ORT_LOG_WARNING, "leeward", &runtime->environment);
    return runtime_check(runtime, status, error) &&
           runtime_check(runtime, api->DisableTelemetryEvents(runtime->environment), error);
}

typedef struct RuntimeSearch {
    const char *provider;
    Runtime *found;
    Error first_failure; // Of a library that exists. Empty while there has been none.
} RuntimeSearch;

static bool try_file(const char *file, void *context) {
    RuntimeSearch *search = context;
    const bool has_folder = path_name(file) != file;
    char absolute[PATH_SIZE];
    if (has_folder && system_absolute_path(file, absolute)) // Many paths may lead to one library.
        file = absolute;
    Error failure;
    Runtime *runtime = open_file(file, &failure);
    if (runtime && !runtime_has_provider(runtime, text_of(search->provider))) {
        error_set(&failure, "ONNX Runtime %s (%s) has no %s provider, only %s", runtime->version, file,
                  search->provider, runtime->providers);
    } else if (runtime && start(runtime, &failure)) {
        search->found = runtime;
        return true;
    }
    // The loader's answer for a plain name does not tell a broken library from none at all.
    const bool exists = has_folder || system_open_library(file, &(Error){0});
    if (exists && !search->first_failure.message[0])
        search->first_failure = failure;
    return false;
}

const Runtime *runtime_find(KeyList keys, const char *provider, const char *install, Error *error) {
    RuntimeSearch search = {.provider = provider};
    pthread_mutex_lock(&opening);
    locate_runtime(keys, try_file, &search);
    pthread_mutex_unlock(&opening);
    if (search.found)
        return search.found;
    Text folders;
    if (search.first_failure.message[0])
        error_set(error, "%s; to get one that works, run: %s", search.first_failure.message, install);
    else if (keys_text(keys, "libdir", &folders))
        error_set(error, "ONNX Runtime is not in libdir=%.*s; to install it, run: %s", TEXT_ARGS(folders),
                  install);
    else
        error_set(error, "ONNX Runtime was not found; name its folder with libdir=, or run: %s", install);
    return NULL;
}
