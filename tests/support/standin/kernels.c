// Modules, launches, and the faults that can be planted in a kernel.
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backends/gpu/kernels/layout.h"
#include "standin.h"

enum { POINTERS = KERNEL_BUFFERS + KERNEL_TENSORS, FAULTY_CLOCK = 33 };

typedef void *P;

struct CUfunc_st {
    void (*run)(P, P, P, P, P, P, P, P, P, P, P, P, P, KernelArguments);
    unsigned *block, *thread;
    char name[32];
    bool is_half;
};

struct CUmod_st {
    void *library;
    int file;
    struct CUfunc_st functions[32];
    int function_count;
};

typedef struct Call {
    CUfunction function;
    unsigned blocks, threads;
    void *pointers[POINTERS];
    size_t out_size;
    KernelArguments arguments;
} Call;

static void run_thread(const void *context) {
    const Call *call = context;
    void *const *p = call->pointers;
    call->function->run(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], p[10], p[11], p[12],
                        call->arguments);
}

static bool has_faulty_position(const Call *call) {
    const GpuRequest *requests = call->pointers[BUFFER_REQUESTS];
    for (int i = 0; i < call->arguments.positions; i++)
        if (requests[i].clock == FAULTY_CLOCK)
            return true;
    return false;
}

static void commit_faults(const Call *call) {
    const char *name = call->function->name;
    if (standin_has_fault("abort", name))
        abort();
    while (standin_has_fault("hang", name))
        pause();
    if (standin_has_fault("lost", name))
        standin_lose_card();
    if (standin_has_fault("slow", name))
        standin_spend(1e4);
    if (standin_has_fault("large", name) && call->arguments.positions > standin_setting("STANDIN_LARGE", 16))
        memset(call->pointers[BUFFER_OUT], 0, call->out_size);
    if (standin_has_fault("nan", name) && call->function->is_half && has_faulty_position(call))
        memset(call->pointers[BUFFER_OUT], 0xff, call->out_size);
}

// Every other block runs its threads backwards, so that a missing barrier shows either way.
static void run_call(const void *arguments) {
    const Call *call = arguments;
    const ThreadBlock block = {run_thread, call, (int)call->threads, call->function->thread};
    for (unsigned number = 0; number < call->blocks; number++) {
        *call->function->block = number;
        standin_run_block(&block, number % 2);
    }
    standin_spend(call->arguments.positions * (strcmp(call->function->name, "attention") == 0 ? 4 : 1));
    commit_faults(call);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes,
                        CUstream hStream, void **kernelParams, void **extra) {
    REQUIRE(gridDimX > 0 && gridDimY * gridDimZ * blockDimY * blockDimZ == 1 && !sharedMemBytes && !extra);
    Call call = {f, gridDimX, blockDimX, .arguments = *(KernelArguments *)kernelParams[POINTERS]};
    for (int i = 0; i < POINTERS; i++) {
        const CUdeviceptr address = *(CUdeviceptr *)kernelParams[i];
        call.pointers[i] = address ? standin_memory(address, 1) : NULL;
        if (address && i == BUFFER_OUT)
            call.out_size = standin_memory_size(address);
    }
    standin_launch(hStream, f->name, run_call, &call, sizeof call);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    REQUIRE(standin_card() >= 0 && !standin_is_recording() && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0);
    const size_t size = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    CUmodule loaded = *module = standin_new(sizeof **module);
    loaded->file = memfd_create("module", MFD_CLOEXEC);
    REQUIRE(write(loaded->file, image, size) == (ssize_t)size);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), loaded->file);
    loaded->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(loaded->library);
    *(KernelServices *)dlsym(loaded->library, "standin") = STANDIN_SERVICES;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    void *address = dlsym(hmod->library, name);
    CUfunction function = *hfunc = &hmod->functions[hmod->function_count++];
    memcpy(&function->run, &address, sizeof address);
    function->block = dlsym(hmod->library, "blockIdx");
    function->thread = dlsym(hmod->library, "threadIdx");
    function->is_half = dlsym(hmod->library, "standin_is_half") != NULL;
    snprintf(function->name, sizeof function->name, "%s", name);
    return address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule hmod) {
    dlclose(hmod->library);
    close(hmod->file);
    standin_delete(hmod);
    return CUDA_SUCCESS;
}
