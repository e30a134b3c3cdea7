// The CUDA toolkit's libraries. What we call is the same in CUDA 12 and 13, so a build with either's headers
// takes whichever suits the card and the driver.
#pragma once

#include <cublasLt.h>
#include <nvrtc.h>

#include "backends/cuda/driver.h"
#include "base/keys.h"
#include "os/paths.h"

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcGetProgramLogSize) \
    X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
#define CUBLAS_FUNCTIONS(X) \
    X(cublasLtCreate) X(cublasLtDestroy) X(cublasLtGetStatusString) X(cublasLtMatmulDescCreate) \
    X(cublasLtMatmulDescDestroy) X(cublasLtMatmulDescSetAttribute) X(cublasLtMatrixLayoutCreate) \
    X(cublasLtMatrixLayoutDestroy) X(cublasLtMatrixLayoutSetAttribute) X(cublasLtMatmulPreferenceCreate) \
    X(cublasLtMatmulPreferenceDestroy) X(cublasLtMatmulPreferenceSetAttribute) \
    X(cublasLtMatmulAlgoGetHeuristic) X(cublasLtMatmul) X(cublasLtGetVersion)
// clang-format on

enum { MAX_TARGETS = 64 };

typedef struct Nvrtc {
    NVRTC_FUNCTIONS(LIBRARY_MEMBER)
    int major, minor;
    int target_count, targets[MAX_TARGETS]; // The compute capabilities that it compiles for, rising.
} Nvrtc;

typedef struct Cublas {
    CUBLAS_FUNCTIONS(LIBRARY_MEMBER)
} Cublas;

typedef struct Toolkit {
    Nvrtc nvrtc;
    Cublas cublas;
} Toolkit;

// Where to look, for toolkit_load_file(): the `libdir` key, or else the system's and the build's folders.
void toolkit_folders(KeyList keys, char folders[PATH_SIZE]);

// library_load(), which also looks below each folder where pip puts NVIDIA's libraries.
bool toolkit_load_file(const char *file, const char *folders, const LibrarySymbol *symbols, int count,
                       Error *error);

// Loads what there is of that version's NVRTC and cuBLASLt, for a library that will open them by name alone.
void toolkit_preload(int major, const char *folders);

bool nvrtc_load(Nvrtc *nvrtc, int major, const char *folders, Error *error);

// The newest toolkit that the driver runs and that knows the card.
bool toolkit_load(Toolkit *toolkit, const char *folders, const Driver *driver, const CudaCard *card,
                  Error *error);

void toolkit_survey(const char *folders, Notifier lines);
