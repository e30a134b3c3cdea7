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

static bool load_library(const char *stem, int major, const char *folders, const LibrarySymbol *symbols,
                         int count, Error *error) {
    char file[64];
    snprintf(file, sizeof file,
             BY_SYSTEM("lib%s.so.%d", strcmp(stem, "nvrtc") == 0 ? "%s64_%d0_0.dll" : "%s64_%d.dll"), stem,
             major);
    return library_load(file, folders, symbols, count, error);
}

bool nvrtc_load(Nvrtc *nvrtc, int major, const char *folders, Error *error) {
    Nvrtc *api = nvrtc;
    const LibrarySymbol symbols[] = {NVRTC_FUNCTIONS(LIBRARY_SYMBOL)};
    return load_library("nvrtc", major, folders, symbols, COUNT_OF(symbols), error) &&
           ((api->nvrtcVersion(&api->major, &api->minor) == NVRTC_SUCCESS &&
             api->nvrtcGetNumSupportedArchs(&api->target_count) == NVRTC_SUCCESS && api->target_count > 0 &&
             api->target_count <= MAX_TARGETS &&
             api->nvrtcGetSupportedArchs(api->targets) == NVRTC_SUCCESS) ||
            FAIL(error, "NVRTC %d does not say which cards it compiles for", major));
}

static bool cublas_load(Cublas *api, int major, const char *folders, Error *error) {
    const LibrarySymbol symbols[] = {CUBLAS_FUNCTIONS(LIBRARY_SYMBOL)};
    return load_library("cublasLt", major, folders, symbols, COUNT_OF(symbols), error);
}

// Within a major version, any driver runs any toolkit's machine code.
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

void toolkit_survey(const char *folders, Notifier lines) {
    for (int i = 0; i < COUNT_OF(MAJORS); i++) {
        Toolkit toolkit;
        Error error;
        const Nvrtc *nvrtc = &toolkit.nvrtc;
        if (nvrtc_load(&toolkit.nvrtc, MAJORS[i], folders, &error))
            notify(lines, "NVRTC %d: version %d.%d, for sm_%d to sm_%d", MAJORS[i], nvrtc->major,
                   nvrtc->minor, nvrtc->targets[0], nvrtc->targets[nvrtc->target_count - 1]);
        else
            notify(lines, "NVRTC %d: %s", MAJORS[i], error.message);
        notify(lines, "cuBLASLt %d: %s", MAJORS[i],
               cublas_load(&toolkit.cublas, MAJORS[i], folders, &error) ? "loaded" : error.message);
    }
}
