// A block's threads as fibres. A warp runs by itself as far as the next barrier, so that a missing one shows;
// its lanes take turns from one of its instructions to the next.
#include <ucontext.h>

#include "standin.h"

enum { MAX_BLOCK = 1024, STACK_BYTES = 1 << 16, MAX_COPIES = 64 };

// The compiler's own jumps are a few instructions, where swapcontext() is a system call.
typedef void *Jump[5];

typedef enum { AT_END, AT_BARRIER, AT_WARP } Stop;

// Of cp.async. It is done as late as it may be, and until then its target holds NaNs.
typedef struct PendingCopy {
    void *to;
    const void *from;
    int size, group;
} PendingCopy;

typedef struct Fibre {
    Jump jump;
    Stop stop;
    const WarpOperands *operands;
    PendingCopy copies[MAX_COPIES];
    int copy_count, copy_groups;
} Fibre;

static Jump scheduler;
static Fibre fibres[MAX_BLOCK];
static int fibre_count, turn;
static const ThreadBlock *running;

__attribute__((noinline)) static void jump(Jump to) {
    __builtin_longjmp(to, 1);
}

static void save_and_jump(Jump from, Jump to) {
    if (!__builtin_setjmp(from))
        jump(to);
}

// A compiler that saw which function this calls would count on registers that the other fibres change.
static void (*volatile const pass_over)(Jump from, Jump to) = save_and_jump;

static void stop_at(Stop stop) {
    fibres[turn].stop = stop;
    pass_over(fibres[turn].jump, scheduler);
}

static void fibre_main(void) {
    for (;;) {
        stop_at(AT_END);
        running->run(running->context);
        REQUIRE(fibres[turn].copy_count == 0);
    }
}

static void create_fibre(void) {
    static _Alignas(64) char stacks[MAX_BLOCK][STACK_BYTES + 320]; // The rest keeps them apart in the cache.
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[turn], .ss_size = sizeof stacks[turn]};
    makecontext(&context, fibre_main, 0);
    if (!__builtin_setjmp(scheduler))
        setcontext(&context);
}

static void (*volatile const start_fibre)(void) = create_fibre;

static void barrier(void) {
    stop_at(AT_BARRIER);
}

static void join_warp(const WarpOperands *operands) {
    fibres[turn].operands = operands;
    stop_at(AT_WARP);
}

static void start_copy(void *to, const void *from, int size) {
    Fibre *self = &fibres[turn];
    REQUIRE(self->copy_count < MAX_COPIES && (uintptr_t)to % 16 == 0 && (uintptr_t)from % 16 == 0);
    self->copies[self->copy_count++] = (PendingCopy){to, from, size, self->copy_groups};
    memset(to, 0xff, 16);
}

static void end_copy_group(void) {
    fibres[turn].copy_groups++;
}

static void await_copies(int newest) {
    Fibre *self = &fibres[turn];
    int kept = 0;
    for (const PendingCopy *copy = self->copies; copy < self->copies + self->copy_count; copy++) {
        if (copy->group >= self->copy_groups - newest) {
            self->copies[kept++] = *copy;
        } else {
            memset(copy->to, 0, 16);
            memcpy(copy->to, copy->from, (size_t)copy->size);
        }
    }
    self->copy_count = kept;
}

const KernelServices STANDIN_SERVICES = {barrier, join_warp, start_copy, end_copy_group, await_copies};

static Stop run_warp(int first, bool is_backwards) {
    for (;;) {
        const WarpOperands *operands[LANES];
        for (int i = 0; i < LANES; i++) {
            turn = first + (is_backwards ? LANES - 1 - i : i);
            *running->thread_number = (unsigned)turn;
            pass_over(scheduler, fibres[turn].jump);
            operands[turn - first] = fibres[turn].operands;
        }
        for (int i = 0; i < LANES; i++)
            REQUIRE(fibres[first + i].stop == fibres[first].stop); // Or some wait for others that never come.
        if (fibres[first].stop != AT_WARP)
            return fibres[first].stop;
        warp_execute(operands);
    }
}

void standin_run_block(const ThreadBlock *block, bool is_backwards) {
    REQUIRE(block->threads <= MAX_BLOCK && block->threads % LANES == 0);
    for (; fibre_count < block->threads; fibre_count++) {
        turn = fibre_count;
        start_fibre();
    }
    running = block;
    for (int ended = 0; !ended;) {
        for (int i = 0; i < block->threads; i += LANES)
            ended +=
                run_warp(is_backwards ? block->threads - LANES - i : i, is_backwards) == AT_END ? LANES : 0;
        REQUIRE(ended == 0 || ended == block->threads);
    }
}
