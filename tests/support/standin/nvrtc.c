// NVRTC, as the host's C++ compiler: the "machine code" is a shared library. The version is that in the name
// of the file that this was loaded from.
#include <dlfcn.h>
#include <fcntl.h>
#include <nvrtc.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>
#include <zlib.h>

#include "standin.h"

static const int TARGETS[] = {50, 52, 53, 60, 61, 70, 75, 80, 86, 89, 90, 120};

struct _nvrtcProgram { // NOLINT(bugprone-reserved-identifier): NVIDIA's name.
    char *source;
    int image; // A file in memory.
    bool is_virtual;
};

static int major_version(void) {
    Dl_info self;
    REQUIRE(dladdr(TARGETS, &self));
    return strstr(self.dli_fname, ".so.12") ? 12 : 13;
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
    *major = major_version();
    *minor = 0;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result) {
    return result == NVRTC_SUCCESS ? "NVRTC_SUCCESS" : "NVRTC_ERROR_COMPILATION";
}

nvrtcResult nvrtcGetNumSupportedArchs(int *numArchs) {
    *numArchs = major_version() == 12 ? COUNT_OF(TARGETS) : 6;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *supportedArchs) {
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    memcpy(supportedArchs, TARGETS + COUNT_OF(TARGETS) - count, (size_t)count * sizeof(int));
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *prog, const char *src, const char *name, int numHeaders,
                               const char *const *headers, const char *const *includeNames) {
    REQUIRE(name && !numHeaders && !headers && !includeNames);
    *prog = standin_new(sizeof **prog);
    (*prog)->source = strdup(src);
    (*prog)->image = memfd_create("image", 0);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *prog) {
    close((*prog)->image);
    free((*prog)->source);
    standin_delete(*prog);
    return NVRTC_SUCCESS;
}

// The same few kernels serve most tests, each of which has an engine's cache of its own.
static bool path_in_cache(const char *command, const char *source, char path[4096]) {
    const char *folder = getenv("STANDIN_CACHE");
    const uLong of_command = crc32_z(0, (const Bytef *)command, strlen(command));
    const uLong of_source = crc32_z(0, (const Bytef *)source, strlen(source));
    return folder &&
           snprintf(path, 4096, "%s/%lx-%lx-%zx", folder, of_command, of_source, strlen(source)) < 4096;
}

static bool recall(const char *path, int image) {
    const int file = open(path, O_RDONLY);
    if (file < 0)
        return false;
    REQUIRE(sendfile(image, file, NULL, 1 << 30) > 0);
    close(file);
    return true;
}

static void remember(const char *path, int image) {
    char draft[4200];
    snprintf(draft, sizeof draft, "%s.%d", path, getpid());
    const int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    REQUIRE(file >= 0 && sendfile(file, image, &(off_t){0}, 1 << 30) > 0 && rename(draft, path) == 0);
    close(file);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options) {
    // The sanitizer traps on a vector access that a GPU would fault on.
    char command[4096] =
        "c++ -x c++ - -O2 -shared -fPIC -fno-strict-aliasing -fsanitize=alignment "
#ifdef __F16C__
        "-march=native "
#endif
        "-fsanitize-undefined-trap-on-error -I'" SOURCE_ROOT "/libs' -include '" SOURCE_ROOT
        "/tests/support/standin/cuda_on_cpu.inc' -fno-gnu-unique -fno-exceptions -nostdlib -lm -lc";
    for (int i = 0; i < numOptions; i++) {
        prog->is_virtual |= strstr(options[i], "--gpu-architecture=compute_") != NULL;
        if (strncmp(options[i], "-D", 2) == 0)
            snprintf(command + strlen(command), 64, " %s", options[i]);
        else
            REQUIRE(strstr(options[i], "--gpu-architecture=") == options[i]);
    }
    char path[4096];
    const bool has_cache = path_in_cache(command, prog->source, path);
    if (has_cache && recall(path, prog->image))
        return NVRTC_SUCCESS;
    snprintf(command + strlen(command), 64, " -o /proc/self/fd/%d", prog->image);
    FILE *compiler = popen(command, "w"); // NOLINT(cert-env33-c)
    REQUIRE(compiler);
    fprintf(compiler, "%s\n#if HALF\nint standin_is_half;\n#endif\n", prog->source);
    if (pclose(compiler) != 0)
        return NVRTC_ERROR_COMPILATION;
    if (has_cache)
        remember(path, prog->image);
    return NVRTC_SUCCESS;
}

// The compiler has written to standard error.
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t *logSizeRet) {
    (void)prog;
    *logSizeRet = 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char *log) {
    (void)prog;
    *log = '\0';
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t *ptxSizeRet) {
    *ptxSizeRet = (size_t)lseek(prog->image, 0, SEEK_END);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char *ptx) {
    REQUIRE(pread(prog->image, ptx, (size_t)lseek(prog->image, 0, SEEK_END), 0) > 0);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t *cubinSizeRet) {
    REQUIRE(!prog->is_virtual);
    return nvrtcGetPTXSize(prog, cubinSizeRet);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char *cubin) {
    return nvrtcGetPTX(prog, cubin);
}
