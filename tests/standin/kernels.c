// Modules and launches. A block's threads are fibres, which take turns from barrier to barrier.
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "backends/gpu/kernels/layout.h"
#include "standin.h"

enum { POINTERS = 5, STACK_BYTES = 1 << 16 };

struct CUfunc_st {
    void (*run)(void *, void *, void *, void *, void *, KernelArguments);
    unsigned *block, *thread;
};

struct CUmod_st {
    void *library;
    int file;
    struct CUfunc_st functions[32];
    int function_count;
};

typedef struct Call {
    CUfunction function;
    unsigned blocks;
    void *pointers[POINTERS];
    KernelArguments arguments;
} Call;

// The compiler's own jumps are a few instructions, where swapcontext() is a system call.
typedef void *Jump[5];

static Jump scheduler, fibres[GROUP_SIZE];
static const Call *running;
static int turn, finished;

__attribute__((noinline)) static void jump(Jump to) {
    __builtin_longjmp(to, 1);
}

static void save_and_jump(Jump from, Jump to) {
    if (!__builtin_setjmp(from))
        jump(to);
}

// A compiler that saw which function this calls would count on registers that the other fibres change.
static void (*volatile const pass_over)(Jump from, Jump to) = save_and_jump;

static void yield(void) {
    pass_over(fibres[turn], scheduler);
}

static void fibre_main(void) {
    for (;;) {
        yield();
        void *const *p = running->pointers;
        running->function->run(p[0], p[1], p[2], p[3], p[4], running->arguments);
        finished++;
    }
}

static void create_fibre(void) {
    static _Alignas(64) char stacks[GROUP_SIZE][STACK_BYTES];
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[turn], .ss_size = STACK_BYTES};
    makecontext(&context, fibre_main, 0);
    if (!__builtin_setjmp(scheduler))
        setcontext(&context);
}

static void (*volatile const start_fibre)(void) = create_fibre;

// Every other block runs its threads backwards, so that a missing barrier shows either way.
static void run_call(const void *arguments) {
    for (turn = 0; !running && turn < GROUP_SIZE; turn++)
        start_fibre();
    running = arguments;
    for (unsigned block = 0; block < running->blocks; block++) {
        *running->function->block = block;
        for (finished = 0; !finished;) {
            for (int i = 0; i < GROUP_SIZE; i++) {
                turn = block % 2 ? GROUP_SIZE - 1 - i : i;
                *running->function->thread = (unsigned)turn;
                pass_over(scheduler, fibres[turn]);
            }
        }
        REQUIRE(finished == GROUP_SIZE); // Or some wait at a barrier that others never reach.
    }
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes,
                        CUstream hStream, void **kernelParams, void **extra) {
    REQUIRE(gridDimX > 0 && gridDimY * gridDimZ * blockDimY * blockDimZ == 1 && blockDimX == GROUP_SIZE);
    REQUIRE(!sharedMemBytes && !extra);
    Call call = {.function = f, .blocks = gridDimX, .arguments = *(KernelArguments *)kernelParams[POINTERS]};
    for (int i = 0; i < POINTERS; i++) {
        const CUdeviceptr address = *(CUdeviceptr *)kernelParams[i];
        call.pointers[i] = address ? standin_memory(address, 1) : NULL;
    }
    standin_enqueue(hStream, run_call, &call, sizeof call);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    REQUIRE(standin_card() >= 0 && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0);
    const size_t size = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    CUmodule loaded = *module = standin_new(sizeof **module);
    loaded->file = memfd_create("module", 0);
    REQUIRE(write(loaded->file, image, size) == (ssize_t)size);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), loaded->file);
    loaded->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(loaded->library);
    *(void (**)(void))dlsym(loaded->library, "standin_barrier") = yield;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    void *address = dlsym(hmod->library, name);
    CUfunction function = *hfunc = &hmod->functions[hmod->function_count++];
    memcpy(&function->run, &address, sizeof address);
    function->block = dlsym(hmod->library, "blockIdx");
    function->thread = dlsym(hmod->library, "threadIdx");
    return address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule hmod) {
    dlclose(hmod->library);
    close(hmod->file);
    standin_delete(hmod);
    return CUDA_SUCCESS;
}
