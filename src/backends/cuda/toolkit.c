#include "backends/cuda/toolkit.h"

#include <stdio.h>
#include <string.h>

#include "build_features.h"

static const int MAJORS[] = {13, 12};

void toolkit_folders(KeyList keys, char folders[PATH_SIZE]) {
    Text text = text_of(NVIDIA_LIBRARY_FOLDERS);
    keys_text(keys, "libdir", &text);
    snprintf(folders, PATH_SIZE, "%.*s", text.length, text.start);
}

// Where pip puts the libraries, below site-packages/nvidia. CUDA 12 has a folder for each library, and CUDA
// 13 one for all but cuDNN.
static const char *const PIP_FOLDERS[] = {
    BY_SYSTEM("cu13/lib", "cu13/bin/x86_64"),
    BY_SYSTEM("cuda_nvrtc/lib", "cuda_nvrtc/bin"),
    BY_SYSTEM("cublas/lib", "cublas/bin"),
    BY_SYSTEM("cudnn/lib", "cudnn/bin"),
};

bool toolkit_load_file(const char *file, const char *folders, const LibrarySymbol *symbols, int count,
                       Error *error) {
    char all[(1 + COUNT_OF(PIP_FOLDERS)) * PATH_SIZE];
    snprintf(all, sizeof all, "%s", folders);
    for (Text rest = text_of(folders); rest.length;) {
        const Text folder = text_next_part(&rest, PATH_LIST_SEPARATOR);
        for (int i = 0; i < COUNT_OF(PIP_FOLDERS) && folder.length; i++)
            text_append(all, sizeof all, "%c%.*s/%s", PATH_LIST_SEPARATOR, folder.length, folder.start,
                        PIP_FOLDERS[i]);
    }
    return library_load(file, all, symbols, count, error);
}

static bool load_library(const char *stem, int major, const char *folders, const LibrarySymbol *symbols,
                         int count, Error *error) {
    char file[64];
    snprintf(file, sizeof file,
             BY_SYSTEM("lib%s.so.%d", strcmp(stem, "nvrtc") == 0 ? "%s64_%d0_0.dll" : "%s64_%d.dll"), stem,
             major);
    return toolkit_load_file(file, folders, symbols, count, error);
}

// NVRTC opens this library by name alone when it first compiles, and some versions, such as 13.0, do not look
// in their own folder. The system's loader takes one that is already open. If it is not in our folders,
// NVRTC may still find it, and otherwise names it in its log.
static void preload_builtins(const Nvrtc *nvrtc, const char *folders) {
    char file[64];
    snprintf(file, sizeof file, BY_SYSTEM("libnvrtc-builtins.so.%d.%d", "nvrtc-builtins64_%d%d.dll"),
             nvrtc->major, nvrtc->minor);
    toolkit_load_file(file, folders, NULL, 0, &(Error){0});
}

bool nvrtc_load(Nvrtc *nvrtc, int major, const char *folders, Error *error) {
    Nvrtc *api = nvrtc;
    const LibrarySymbol symbols[] = {NVRTC_FUNCTIONS(LIBRARY_SYMBOL)};
    if (!load_library("nvrtc", major, folders, symbols, COUNT_OF(symbols), error))
        return false;
    if (api->nvrtcVersion(&api->major, &api->minor) != NVRTC_SUCCESS ||
        api->nvrtcGetNumSupportedArchs(&api->target_count) != NVRTC_SUCCESS || api->target_count <= 0 ||
        api->target_count > MAX_TARGETS || api->nvrtcGetSupportedArchs(api->targets) != NVRTC_SUCCESS)
        return FAIL(error, "NVRTC %d does not say which cards it compiles for", major);
    preload_builtins(nvrtc, folders);
    return true;
}

static bool cublas_load(Cublas *api, int major, const char *folders, Error *error) {
    const LibrarySymbol symbols[] = {CUBLAS_FUNCTIONS(LIBRARY_SYMBOL)};
    return load_library("cublasLt", major, folders, symbols, COUNT_OF(symbols), error);
}

void toolkit_preload(int major, const char *folders) {
    Toolkit toolkit;
    Error absence;
    nvrtc_load(&toolkit.nvrtc, major, folders, &absence);
    cublas_load(&toolkit.cublas, major, folders, &absence);
}

// Checks that the loaded NVRTC suits the card and the driver, and loads the cuBLASLt of its version. Only the
// driver's major version counts: within one, any driver runs any toolkit's machine code.
static bool complete(Toolkit *toolkit, const char *folders, const Driver *driver, const CudaCard *card,
                     Error *error) {
    const Nvrtc *nvrtc = &toolkit->nvrtc;
    if (card->capability < nvrtc->targets[0])
        return FAIL(error, "%s (sm_%d) is too old for CUDA %d.%d, which starts at sm_%d; %s", card->name,
                    card->capability, nvrtc->major, nvrtc->minor, nvrtc->targets[0],
                    card->capability >= 50 ? "install CUDA 12, or use the opencl backend"
                                           : "use the opencl backend");
    if (driver->version / 1000 < nvrtc->major)
        return FAIL(error,
                    "the NVIDIA driver runs up to CUDA %d.%d, and the toolkit is %d.%d; update the driver%s",
                    driver->version / 1000, driver->version % 1000 / 10, nvrtc->major, nvrtc->minor,
                    driver->version >= 12000 ? ", or install CUDA 12" : "");
    if (cublas_load(&toolkit->cublas, nvrtc->major, folders, error))
        return true;
    error_prefix(error,
                 "cuBLAS is missing; install that of CUDA %d, or name its folder with libdir=", nvrtc->major);
    return false;
}

bool toolkit_load(Toolkit *toolkit, const char *folders, const Driver *driver, const CudaCard *card,
                  Error *error) {
    bool found_any = false;
    Error absence;
    for (int i = 0; i < COUNT_OF(MAJORS); i++) {
        if (!nvrtc_load(&toolkit->nvrtc, MAJORS[i], folders, &absence))
            continue;
        if (complete(toolkit, folders, driver, card, error))
            return true;
        found_any = true;
    }
    if (!found_any)
        error_set(error,
                  "NVRTC is missing; install the CUDA toolkit, 12 or 13, or name its folder with libdir=: %s",
                  absence.message);
    return false;
}

// That NVRTC loads proves little: it opens the rest of itself only when it compiles.
static bool try_compiling(const Nvrtc *nvrtc, Error *error) {
    static const char SOURCE[] = "extern \"C\" __global__ void trial(float *out) { *out = 1; }\n";
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d",
             nvrtc->targets[nvrtc->target_count - 1]);
    const char *const options[] = {architecture};
    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtc->nvrtcCreateProgram(&program, SOURCE, "trial.cu", 0, NULL, NULL);
    if (result != NVRTC_SUCCESS)
        return FAIL(error, "%s", nvrtc->nvrtcGetErrorString(result));
    result = nvrtc->nvrtcCompileProgram(program, COUNT_OF(options), options);
    char log[sizeof error->message];
    size_t size = 0;
    const bool has_log = nvrtc->nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS && size > 1 &&
                         size <= sizeof log && nvrtc->nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS;
    nvrtc->nvrtcDestroyProgram(&program);
    const char *cause = has_log ? log : nvrtc->nvrtcGetErrorString(result);
    return result == NVRTC_SUCCESS || FAIL(error, "%.*s", (int)strcspn(cause, "\n"), cause);
}

void toolkit_survey(const char *folders, Notifier lines) {
    for (int i = 0; i < COUNT_OF(MAJORS); i++) {
        Toolkit toolkit;
        Error error;
        const Nvrtc *nvrtc = &toolkit.nvrtc;
        if (!nvrtc_load(&toolkit.nvrtc, MAJORS[i], folders, &error))
            notify(lines, "NVRTC %d: %s", MAJORS[i], error.message);
        else if (!try_compiling(nvrtc, &error))
            notify(lines, "NVRTC %d: version %d.%d cannot compile: %s", MAJORS[i], nvrtc->major, nvrtc->minor,
                   error.message);
        else
            notify(lines, "NVRTC %d: version %d.%d, for sm_%d to sm_%d", MAJORS[i], nvrtc->major,
                   nvrtc->minor, nvrtc->targets[0], nvrtc->targets[nvrtc->target_count - 1]);
        notify(lines, "cuBLASLt %d: %s", MAJORS[i],
               cublas_load(&toolkit.cublas, MAJORS[i], folders, &error) ? "loaded" : error.message);
    }
}
