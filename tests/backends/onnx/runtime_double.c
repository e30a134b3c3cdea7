// Stands in for an ONNX Runtime that has GPU providers. The real runtime does all the computing, on the CPU.
//
//     DOUBLE_REAL       The real library.
//     DOUBLE_PROVIDERS  The GPU providers to claim, such as "Tensorrt,CUDA".
//     DOUBLE_VERSION    The version to claim, if not the real one.
//     DOUBLE_LOG        A file that gets a line for each call of interest, with tabs between its fields.
//     DOUBLE_GATE       If set, building an engine lasts until a file of this name exists.
//     DOUBLE_FAULT      One of the words that has_fault() is asked about below.
#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/onnx/api.h"

enum { TABLE_SIZE = 259, CREATE_STATUS_SLOT = 0, MAX_SESSIONS = 256, TEXT_SIZE = 8192 };
enum { ORT_FAILURE = 1, TYPE_FLOAT16 = 10, POLICY_SIZE = 1858 };

typedef void Logger(void *, unsigned, const char *, const char *, const char *, const char *);

static const OrtApiBase *real_base;
static OrtFunctions real;
static OrtStatus *(*create_status)(unsigned code, const char *message);
static OrtSlot table[TABLE_SIZE];
static Logger *engines_logger;

// The sessions that pretend to be on a GPU. The number of one is its place here, plus 1.
static _Atomic(OrtSession *) gpu_sessions[MAX_SESSIONS];
static atomic_bool is_running[MAX_SESSIONS];
static atomic_int session_count;

// The engine creates a session's options and the session on one thread, and one session at a time.
static _Thread_local struct {
    char provider[64];
    char engine_folder[TEXT_SIZE], engine_name[64];
} coming;

// What an OrtValue was made of. One thread may make it, and another run with it.
typedef struct Tensor {
    const OrtValue *value;
    void *data;
    size_t size;
    int64_t rows;
    unsigned type;
    bool is_policy;
} Tensor;

// An entry stays until its value's address is used again.
static Tensor *tensors;
static size_t tensor_count;
static pthread_mutex_t tensors_lock = PTHREAD_MUTEX_INITIALIZER;

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static bool has_fault(const char *name) {
    return strcmp(setting("DOUBLE_FAULT"), name) == 0;
}

PRINTF_LIKE(1) static void record(const char *format, ...) {
    FILE *file = fopen(setting("DOUBLE_LOG"), "a");
    va_list arguments;
    va_start(arguments, format);
    if (file) {
        vfprintf(file, format, arguments);
        fputc('\n', file);
        fclose(file);
    }
    va_end(arguments);
}

static OrtStatus *list_providers(char ***names, int *count) {
    static char texts[8][64];
    static char *pointers[8];
    char claimed[256];
    snprintf(claimed, sizeof claimed, "%s,CPU", setting("DOUBLE_PROVIDERS"));
    *count = 0;
    char *rest = NULL;
    for (char *name = strtok_r(claimed, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        snprintf(texts[*count], sizeof texts[0], "%sExecutionProvider", name);
        pointers[*count] = texts[*count];
        ++*count;
    }
    *names = pointers;
    return NULL;
}

static OrtStatus *release_providers(char **names, int count) {
    (void)names, (void)count;
    return NULL;
}

// The real runtime logs that all nodes are on the CPU. With the fault "fallback", that is passed on as it is.
static void forward_log(void *context, unsigned severity, const char *category, const char *name,
                        const char *place, const char *message) {
    char changed[256];
    if (strstr(message, "All nodes placed on [CPU") && *coming.provider && !has_fault("fallback")) {
        if (has_fault("silent"))
            return;
        if (has_fault("partial"))
            engines_logger(context, severity, category, name, place,
                           " Node(s) placed on [CPUExecutionProvider]. Number of nodes: 3");
        snprintf(changed, sizeof changed, " Node(s) placed on [%sExecutionProvider]. Number of nodes: 9",
                 coming.provider);
        message = changed;
    }
    engines_logger(context, severity, category, name, place, message);
}

static OrtStatus *create_environment(Logger *logger, void *context, unsigned severity, const char *name,
                                     OrtEnv **environment) {
    engines_logger = logger;
    record("telemetry\t%s", setting("ORT_DISABLE_TELEMETRY"));
    return real.CreateEnvWithCustomLogger(forward_log, context, severity, name, environment);
}

static OrtStatus *create_session_options(OrtSessionOptions **options) {
    memset(&coming, 0, sizeof coming);
    record("options");
    return real.CreateSessionOptions(options);
}

static OrtStatus *set_optimization(OrtSessionOptions *options, unsigned level) {
    record("set\toptimization\t%u", level);
    return real.SetSessionGraphOptimizationLevel(options, level);
}

static OrtStatus *set_threads(OrtSessionOptions *options, int count) {
    record("set\tthreads\t%d", count);
    return real.SetIntraOpNumThreads(options, 1);
}

static OrtStatus *set_mode(OrtSessionOptions *options, unsigned mode) {
    record("set\tmode\t%u", mode);
    return real.SetSessionExecutionMode(options, mode);
}

static OrtStatus *disable_pattern(OrtSessionOptions *options) {
    record("set\tmemory_pattern\t0");
    return real.DisableMemPattern(options);
}

static OrtStatus *override_dimension(OrtSessionOptions *options, const char *name, int64_t size) {
    record("set\tdimension\t%s=%lld", name, (long long)size);
    return real.AddFreeDimensionOverrideByName(options, name, size);
}

static OrtStatus *take_options(const char *call, const char *const *names, const char *const *values,
                               size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!*values[i])
            return create_status(ORT_FAILURE, "key/value cannot be empty");
        record("option\t%s\t%s\t%s", call, names[i], values[i]);
        if (strcmp(names[i], "trt_engine_cache_path") == 0 ||
            strcmp(names[i], "migraphx_model_cache_dir") == 0)
            snprintf(coming.engine_folder, sizeof coming.engine_folder, "%s", values[i]);
        if (strcmp(names[i], "trt_engine_cache_prefix") == 0)
            snprintf(coming.engine_name, sizeof coming.engine_name, "%s", values[i]);
    }
    return NULL;
}

static OrtStatus *append(const char *provider) {
    if (has_fault("no-tensorrt") && strcmp(provider, "Tensorrt") == 0)
        return create_status(ORT_FAILURE,
                             "Failed to load library:\nlibnvinfer.so.10: cannot open shared object file\n");
    if (!*coming.provider)
        snprintf(coming.provider, sizeof coming.provider, "%s", provider);
    record("append\t%s", provider);
    return NULL;
}

// The object that holds a provider's options is only the provider's name.
static OrtStatus *create_cuda(const char **object) {
    *object = "CUDA";
    return NULL;
}

static OrtStatus *create_tensorrt(const char **object) {
    *object = "Tensorrt";
    return NULL;
}

static OrtStatus *create_rocm(const char **object) {
    *object = "ROCM";
    return NULL;
}

static OrtStatus *append_object(OrtSessionOptions *options, const char *object) {
    (void)options;
    return append(object);
}

static void release_object(const char *object) {
    (void)object;
}

static OrtStatus *append_by_name(OrtSessionOptions *options, const char *name, const char *const *names,
                                 const char *const *values, size_t count) {
    (void)options;
    OrtStatus *status = take_options(name, names, values, count);
    return status ? status : append(strcmp(name, "DML") == 0 ? "Dml" : name);
}

// Like TensorRT, it writes the engine's file in place, and trusts one that is there.
static OrtStatus *load_or_build_engine(void) {
    char path[2 * TEXT_SIZE];
    char contents[16] = "";
    snprintf(path, sizeof path, "%s/%s.engine", coming.engine_folder, coming.engine_name);
    FILE *file = fopen(path, "r");
    if (file) {
        const bool is_whole = fgets(contents, sizeof contents, file) && strcmp(contents, "engine") == 0;
        fclose(file);
        record("load");
        return is_whole ? NULL
                        : create_status(ORT_FAILURE, "TensorRT EP could not deserialize engine from cache");
    }
    file = fopen(path, "w");
    if (!file)
        return create_status(ORT_FAILURE, "the engine's folder does not exist");
    record("build\t%d", (int)getpid());
    if (has_fault("build-crashes"))
        abort();
    while (*setting("DOUBLE_GATE") && access(setting("DOUBLE_GATE"), F_OK) != 0)
        usleep(10000);
    fputs("engine", file);
    fclose(file);
    return has_fault("build-fails") ? create_status(ORT_FAILURE, "TensorRT EP failed to create engine")
                                    : NULL;
}

static OrtStatus *create_session(const OrtEnv *environment, const void *model, size_t size,
                                 const OrtSessionOptions *options, OrtSession **session) {
    if (!*coming.provider && has_fault("no-cpu-kernel"))
        return create_status(ORT_FAILURE, "Could not find an implementation for MatMul");
    OrtStatus *status = *coming.engine_folder ? load_or_build_engine() : NULL;
    if (!status)
        status = real.CreateSessionFromArray(environment, model, size, options, session);
    if (!status && *coming.provider) {
        gpu_sessions[session_count++ % MAX_SESSIONS] = *session;
        record("session");
    }
    return status;
}

static int number_of(const OrtSession *session) {
    for (int i = 0; session && i < MAX_SESSIONS; i++)
        if (gpu_sessions[i] == session)
            return i + 1;
    return 0;
}

static void release_session(OrtSession *session) {
    if (number_of(session))
        gpu_sessions[number_of(session) - 1] = NULL;
    real.ReleaseSession(session);
}

static OrtStatus *create_memory_info(const char *name, int allocator, int device, int type,
                                     OrtMemoryInfo **info) {
    record("memory\t%s\t%d\t%d", name, device, type);
    return real.CreateCpuMemoryInfo(allocator, ORT_MEMORY_DEFAULT, info);
}

static OrtStatus *create_tensor(const OrtMemoryInfo *info, void *data, size_t size, const int64_t *shape,
                                size_t rank, unsigned type, OrtValue **value) {
    OrtStatus *status = real.CreateTensorWithDataAsOrtValue(info, data, size, shape, rank, type, value);
    if (status)
        return status;
    pthread_mutex_lock(&tensors_lock);
    size_t place = 0;
    while (place < tensor_count && tensors[place].value != *value)
        place++;
    Tensor *all = place < tensor_count ? tensors : realloc(tensors, ++tensor_count * sizeof *tensors);
    if (!all)
        abort();
    tensors = all;
    tensors[place] = (Tensor){*value, data, size, shape[0], type, rank == 2 && shape[1] == POLICY_SIZE};
    pthread_mutex_unlock(&tensors_lock);
    return NULL;
}

static Tensor policy_among(OrtValue *const *outputs, size_t count) {
    Tensor policy = {0};
    pthread_mutex_lock(&tensors_lock);
    for (size_t place = 0; place < tensor_count; place++)
        for (size_t i = 0; i < count; i++)
            if (tensors[place].value == outputs[i] && tensors[place].is_policy)
                policy = tensors[place];
    pthread_mutex_unlock(&tensors_lock);
    return policy;
}

static void spoil(Tensor policy) {
    if (!policy.data)
        return;
    const bool is_wrong = has_fault("wrong") || (has_fault("wrong-when-full") && policy.rows > 32) ||
                          (has_fault("wrong-in-fp16") && policy.type == TYPE_FLOAT16);
    if (is_wrong)
        memset(policy.data, 0, policy.size);
    if (has_fault("not-finite"))
        memset(policy.data, 0xff, policy.size);
}

static OrtStatus *run(OrtSession *session, const OrtRunOptions *options, const char *const *input_names,
                      const OrtValue *const *inputs, size_t input_count, const char *const *output_names,
                      size_t output_count, OrtValue **outputs) {
    const int number = number_of(session);
    const Tensor policy = policy_among(outputs, output_count);
    if (has_fault(number ? "slow-gpu" : "slow-cpu"))
        usleep(number ? (useconds_t)policy.rows * 20000 : 500000);
    if (number && atomic_exchange(&is_running[number - 1], true))
        return create_status(ORT_FAILURE, "two threads run one session of a GPU");
    OrtStatus *status =
        real.Run(session, options, input_names, inputs, input_count, output_names, output_count, outputs);
    if (number) {
        is_running[number - 1] = false;
        record("run\t%d\t%lld", number, (long long)policy.rows);
        spoil(policy);
    }
    return status;
}

#define PLACE_OF(place, result, name, parameters) AT_##name = (place),
enum { ORT_FUNCTIONS(PLACE_OF) };
#define REPLACE(name, function) table[AT_##name] = (OrtSlot)(function)
#define REPLACE_PROVIDER(stem, suffix, create)                                                               \
    REPLACE(Create##stem##ProviderOptions, create);                                                          \
    REPLACE(Update##stem##ProviderOptions, take_options);                                                    \
    REPLACE(SessionOptionsAppendExecutionProvider_##suffix, append_object);                                  \
    REPLACE(Release##stem##ProviderOptions, release_object)

static const OrtSlot *get_table(uint32_t version) {
    memcpy(table, real_base->GetApi(version), sizeof table);
#define COPY_SLOT(place, result, name, parameters) memcpy(&real.name, &table[place], sizeof(OrtSlot));
    ORT_FUNCTIONS(COPY_SLOT)
    memcpy(&create_status, &table[CREATE_STATUS_SLOT], sizeof(OrtSlot));
    REPLACE(GetAvailableProviders, list_providers);
    REPLACE(ReleaseAvailableProviders, release_providers);
    if (has_fault("only-claims")) // The real runtime then gets the calls for providers that it lacks.
        return table;
    REPLACE(CreateEnvWithCustomLogger, create_environment);
    REPLACE(CreateSessionOptions, create_session_options);
    REPLACE(SetSessionGraphOptimizationLevel, set_optimization);
    REPLACE(SetIntraOpNumThreads, set_threads);
    REPLACE(SetSessionExecutionMode, set_mode);
    REPLACE(DisableMemPattern, disable_pattern);
    REPLACE(AddFreeDimensionOverrideByName, override_dimension);
    REPLACE(SessionOptionsAppendExecutionProvider, append_by_name);
    REPLACE_PROVIDER(CUDA, CUDA_V2, create_cuda);
    REPLACE_PROVIDER(TensorRT, TensorRT_V2, create_tensorrt);
    REPLACE_PROVIDER(ROCM, ROCM, create_rocm);
    REPLACE(CreateSessionFromArray, create_session);
    REPLACE(ReleaseSession, release_session);
    REPLACE(CreateMemoryInfo, create_memory_info);
    REPLACE(CreateTensorWithDataAsOrtValue, create_tensor);
    REPLACE(Run, run);
    return table;
}

static const char *get_version(void) {
    return *setting("DOUBLE_VERSION") ? setting("DOUBLE_VERSION") : real_base->GetVersionString();
}

const OrtApiBase *OrtGetApiBase(void);
const OrtApiBase *OrtGetApiBase(void) {
    static const OrtApiBase BASE = {get_table, get_version};
    if (!*setting("ORT_DISABLE_TELEMETRY")) // The engine has to set it. Not even a failing test may report.
        abort();
    const OrtApiBase *(*get_real_base)(void) = NULL;
    void *address = dlsym(dlopen(setting("DOUBLE_REAL"), RTLD_NOW), "OrtGetApiBase");
    memcpy(&get_real_base, &address, sizeof address);
    real_base = get_real_base();
    return &BASE;
}
