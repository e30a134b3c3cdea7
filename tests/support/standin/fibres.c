// A block's threads as fibres. A warp runs by itself as far as the next barrier, so that a missing one shows;
// its lanes take turns from one of its instructions to the next.
#include <ucontext.h>

#include "standin.h"

enum { MAX_BLOCK = 1024, STACK_BYTES = 1 << 16, MAX_COPIES = 64 };

// Where a fibre goes on. A jump is a few instructions, where swapcontext() is a system call.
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
static int fibre_count, turn, turn_step, last_turn;
static bool runs_straight; // The threads are plain calls, one after the other.
static const ThreadBlock *running;

static _Alignas(64) char stacks[MAX_BLOCK][STACK_BYTES + 320]; // The rest keeps them apart in the cache.

static void fibre_main(void);

#ifdef __x86_64__
// Unlike the portable way below, this leaves no call without its return. After such a call the processor
// mispredicts every return, which costs a tenth of the stand-in's time.
static void save_and_jump(Jump from, Jump to) {
    __asm__ volatile("lea 1f(%%rip), %%rax; mov %%rax, (%0); mov %%rsp, 8(%0); mov %%rbp, 16(%0);"
                     "mov 16(%1), %%rbp; mov 8(%1), %%rsp; jmp *(%1); 1:"
                     : "+D"(from), "+S"(to)
                     :
                     : "rax", "rbx", "r12", "r13", "r14", "r15", "memory");
}

static void create_fibre(void) {
    void (*const entry)(void) = fibre_main;
    Jump start = {NULL, stacks[turn] + STACK_BYTES - sizeof(void *)}; // Aligned as after a call.
    memcpy(start, &entry, sizeof entry);
    void (*volatile const enter)(Jump from, Jump to) = save_and_jump;
    enter(scheduler, start);
}
#else
__attribute__((noinline)) static void jump(Jump to) {
    __builtin_longjmp(to, 1);
}

static void save_and_jump(Jump from, Jump to) {
    if (!__builtin_setjmp(from))
        jump(to);
}

static void create_fibre(void) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[turn], .ss_size = sizeof stacks[turn]};
    makecontext(&context, fibre_main, 0);
    if (!__builtin_setjmp(scheduler))
        setcontext(&context);
}
#endif

// A compiler that saw which function this calls would count on registers that the other fibres change.
static void (*volatile const pass_over)(Jump from, Jump to) = save_and_jump;

static void give_turn(int thread) {
    turn = thread;
    *running->thread_number = (unsigned)thread;
}

// Each lane hands over to the next, and the last one to the scheduler.
static void stop_at(Stop stop) {
    REQUIRE(!runs_straight); // The block's first thread has ended without coming here.
    Fibre *self = &fibres[turn];
    self->stop = stop;
    if (turn == last_turn) {
        pass_over(self->jump, scheduler);
    } else {
        give_turn(turn + turn_step);
        pass_over(self->jump, fibres[turn].jump);
    }
}

static void fibre_main(void) {
    for (;;) {
        stop_at(AT_END);
        running->run(running->context);
        REQUIRE(fibres[turn].copy_count == 0);
    }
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

// Runs the threads from `first` to `last`, each as far as its next stop.
static void run_fibres(int first, int last) {
    last_turn = last;
    give_turn(first);
    pass_over(scheduler, fibres[first].jump);
}

// `lanes_ahead` have already come to their first stop.
static Stop run_warp(int first, int lanes_ahead) {
    const int start = turn_step > 0 ? first : first + LANES - 1;
    for (;; lanes_ahead = 0) {
        run_fibres(start + lanes_ahead * turn_step, start + (LANES - 1) * turn_step);
        const WarpOperands *operands[LANES];
        for (int i = 0; i < LANES; i++) {
            REQUIRE(fibres[first + i].stop == fibres[first].stop); // Or some wait for others that never come.
            operands[i] = fibres[first + i].operands;
        }
        if (fibres[first].stop != AT_WARP)
            return fibres[first].stop;
        warp_execute(operands);
    }
}

// If the first thread never waits for the others then none may, and they need no fibres.
static void run_rest_straight(int first) {
    runs_straight = true;
    for (int i = 1; i < running->threads; i++) {
        give_turn(first + i * turn_step);
        running->run(running->context);
        REQUIRE(fibres[turn].copy_count == 0);
    }
    runs_straight = false;
}

void standin_run_block(const ThreadBlock *block, bool is_backwards) {
    REQUIRE(block->threads <= MAX_BLOCK && block->threads % LANES == 0);
    for (; fibre_count < block->threads; fibre_count++) {
        turn = last_turn = fibre_count;
        start_fibre();
    }
    running = block;
    turn_step = is_backwards ? -1 : 1;
    const int first = is_backwards ? block->threads - 1 : 0;
    run_fibres(first, first);
    if (fibres[first].stop == AT_END) {
        run_rest_straight(first);
        return;
    }
    int lanes_ahead = 1;
    for (int ended = 0; !ended;) {
        for (int i = 0; i < block->threads; i += LANES, lanes_ahead = 0)
            if (run_warp(is_backwards ? block->threads - LANES - i : i, lanes_ahead) == AT_END)
                ended += LANES;
        REQUIRE(ended == 0 || ended == block->threads);
    }
}
