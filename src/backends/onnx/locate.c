#include "backends/onnx/locate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/paths.h"

// PLAIN_NAME is what the system's loader is asked for. pip and Debian have only names with a longer version.
#if defined(_WIN32)
#define PLAIN_NAME "onnxruntime.dll"
#define ANY_NAME PLAIN_NAME
#elif defined(__APPLE__)
#define PLAIN_NAME "libonnxruntime.dylib"
#define ANY_NAME "libonnxruntime.*dylib"
#else
#define PLAIN_NAME "libonnxruntime.so.1"
#define ANY_NAME "libonnxruntime.so*"
#endif

#define PIP_PACKAGE "onnxruntime/capi/"

// Below the library's own folder, or below site-packages.
static const char *const BELOW_FOLDER[] = {
    ANY_NAME,
    PIP_PACKAGE ANY_NAME,
};

// Below the program's folder. If pip has installed the program, that is itself in site-packages.
static const char *const BELOW_PROGRAM[] = {
    ANY_NAME,
    PIP_PACKAGE ANY_NAME,
    "../" PIP_PACKAGE ANY_NAME,
};

// Below the prefix of a system, a virtual environment or a conda environment.
static const char *const BELOW_PREFIX[] = {
    "lib/" ANY_NAME,
#ifdef _WIN32
    "Library/bin/" ANY_NAME,
    "Lib/site-packages/" PIP_PACKAGE ANY_NAME,
#else
    "lib/*-linux-gnu*/" ANY_NAME,
    "lib64/" ANY_NAME,
    "lib*/python3*/*-packages/" PIP_PACKAGE ANY_NAME,
#endif
};

// Below the home folder: where `pip install --user` puts it, and Pythons that are often not on PATH.
static const char *const BELOW_HOME[] = {
#ifdef _WIN32
    "AppData/Roaming/Python/Python3*/site-packages/" PIP_PACKAGE ANY_NAME,
    "AppData/Local/Programs/Python/Python3*/Lib/site-packages/" PIP_PACKAGE ANY_NAME,
#else
    ".local/lib/python3*/site-packages/" PIP_PACKAGE ANY_NAME,
    "Library/Python/3*/lib/python/site-packages/" PIP_PACKAGE ANY_NAME,
    ".pyenv/versions/*/lib/python3*/site-packages/" PIP_PACKAGE ANY_NAME,
#endif
};

// A chess GUI may start the engine with a short PATH, or none.
static const char *const SYSTEM_PREFIXES[] = {"/usr/local", "/opt/homebrew", "/usr"};

typedef struct Visitor {
    bool (*visit)(const char *file, void *context);
    void *context;
} Visitor;

static bool visit_below(Text folder, const char *const *patterns, int count, Visitor visitor) {
    for (int i = 0; i < count && folder.length; i++) {
        char pattern[PATH_SIZE];
        if (snprintf(pattern, sizeof pattern, "%.*s/%s", folder.length, folder.start, patterns[i]) <
                PATH_SIZE &&
            path_glob(pattern, visitor.visit, visitor.context))
            return true;
    }
    return false;
}

static bool visit_prefix(Text prefix, Visitor visitor) {
    return visit_below(prefix, BELOW_PREFIX, COUNT_OF(BELOW_PREFIX), visitor);
}

static bool visit_folder(Text folder, Visitor visitor) {
    return visit_below(folder, BELOW_FOLDER, COUNT_OF(BELOW_FOLDER), visitor) ||
           visit_prefix(folder, visitor);
}

static Text variable(const char *name) {
    const char *value = getenv(name);
    return text_of(value ? value : "");
}

// PATH leads to the Python whose pip the user would run.
// A relative folder there would make the choice of library depend on the working folder.
static bool visit_prefixes_of_path(Visitor visitor) {
    for (Text rest = variable("PATH"); rest.length;) {
        const Text folder = text_next_part(&rest, PATH_LIST_SEPARATOR);
        char prefix[PATH_SIZE];
        if (folder.length < 3 || BY_SYSTEM(folder.start[0] != '/', folder.start[1] != ':'))
            continue;
        snprintf(prefix, sizeof prefix, "%.*s/..", folder.length, folder.start);
        if (visit_prefix(text_of(prefix), visitor))
            return true;
    }
    return false;
}

static bool visit_system_prefixes(Visitor visitor) {
    for (int i = 0; i < BY_SYSTEM(COUNT_OF(SYSTEM_PREFIXES), 0); i++)
        if (visit_prefix(text_of(SYSTEM_PREFIXES[i]), visitor))
            return true;
    return false;
}

static bool visit_usual_places(Visitor visitor) {
    char program_folder[PATH_SIZE];
    if (path_of_program_folder(program_folder) &&
        visit_below(text_of(program_folder), BELOW_PROGRAM, COUNT_OF(BELOW_PROGRAM), visitor))
        return true;
    // An environment that the user has activated comes before the system, whose copy may be old.
    return visit_prefix(variable("VIRTUAL_ENV"), visitor) ||
           visit_prefix(variable("CONDA_PREFIX"), visitor) || visitor.visit(PLAIN_NAME, visitor.context) ||
           visit_prefixes_of_path(visitor) || visit_system_prefixes(visitor) ||
           visit_below(variable(BY_SYSTEM("HOME", "USERPROFILE")), BELOW_HOME, COUNT_OF(BELOW_HOME), visitor);
}

bool locate_runtime(KeyList keys, bool (*visit)(const char *file, void *context), void *context) {
    const Visitor visitor = {visit, context};
    Text rest = text_of("");
    keys_text(keys, "libdir", &rest);
    do {
        const Text folder = text_next_part(&rest, PATH_LIST_SEPARATOR);
        if (folder.length ? visit_folder(folder, visitor) : visit_usual_places(visitor))
            return true;
    } while (rest.length);
    return false;
}

static bool preload(const char *file, void *context) {
    (void)context;
    system_open_library(file, &(Error){0}); // If the provider needs it, the provider's own error says so.
    return false;
}

// Below site-packages, each after those that it needs. CUDA 12 has a folder for each library and CUDA 13 one
// for all, whose DLLs are a level deeper.
#ifdef _WIN32
#define CUDA_FILES(stem) "nvidia/*/bin/" stem "64_*.dll", "nvidia/*/bin/*/" stem "64_*.dll"
#else
#define CUDA_FILES(stem) "nvidia/*/lib/lib" stem ".so.*"
#endif
static const char *const CUDA_LIBRARIES[] = {
    CUDA_FILES("cudart"), CUDA_FILES("cublasLt"), CUDA_FILES("cublas"), CUDA_FILES("nvrtc"),
    CUDA_FILES("curand"), CUDA_FILES("cufft"),    CUDA_FILES("cudnn"),
};
static const char *const TENSORRT_LIBRARIES[] = {
    BY_SYSTEM("tensorrt_libs/libnvinfer.so.*", "tensorrt_libs/nvinfer_1*.dll"),
    BY_SYSTEM("tensorrt_libs/libnvinfer_plugin.so.*", "tensorrt_libs/nvinfer_plugin_1*.dll"),
    BY_SYSTEM("tensorrt_libs/libnvonnxparser.so.*", "tensorrt_libs/nvonnxparser_1*.dll"),
};

void preload_nvidia_libraries(const char *runtime_file, bool with_tensorrt) {
    const Visitor visitor = {preload, NULL};
    const int folder_length = (int)(path_name(runtime_file) - runtime_file);
    char site_packages[PATH_SIZE];
    if (!folder_length)
        return;
    snprintf(site_packages, sizeof site_packages, "%.*s../..", folder_length, runtime_file);
    visit_below(text_of(site_packages), CUDA_LIBRARIES, COUNT_OF(CUDA_LIBRARIES), visitor);
    if (with_tensorrt)
        visit_below(text_of(site_packages), TENSORRT_LIBRARIES, COUNT_OF(TENSORRT_LIBRARIES), visitor);
}
