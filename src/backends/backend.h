// The contract between the search and whatever evaluates its positions.
//
// A Backend holds what all threads share, such as packed weights. A Lane is one thread's handle on it: a
// batch, and the memory to compute it in. Several lanes may be in flight at once.
#pragma once

#include "base/keys.h"
#include "net/planes.h"
#include "os/thread.h"

enum { MAX_BATCH = 1024 };

typedef struct EvalRequest {
    InputPlanes planes;
    int move_count;
    uint16_t policy_indices[MAX_MOVES]; // Of the legal moves.
} EvalRequest;

// For the side to move.
typedef struct EvalResult {
    float wl, d;             // The chance of a win less that of a loss; the chance of a draw.
    float m;                 // Plies left, or 0 without that head.
    float error;             // The square of the error that the net expects in wl, or 0 without that head.
    float logits[MAX_MOVES]; // In the order of the request's moves.
} EvalResult;

// The bytes that are in use, for copying.
static inline size_t request_size(int move_count) {
    return offsetof(EvalRequest, policy_indices) + (size_t)move_count * sizeof(uint16_t);
}

static inline size_t result_size(int move_count) {
    return offsetof(EvalResult, logits) + (size_t)move_count * sizeof(float);
}

bool result_is_finite(const EvalResult *result, int move_count);

typedef struct Batch {
    int count, capacity;
    EvalRequest *requests;
    EvalResult *results;
    const atomic_bool *cancel; // Optional. Once it is true, the backend may give the batch up.
} Batch;

typedef enum { BATCH_DONE, BATCH_CANCELLED, BATCH_FAILED } BatchStatus;

typedef struct Backend Backend;

typedef struct Lane {
    Backend *backend;
    Batch batch;
    void *state; // The backend's own.
} Lane;

typedef struct BackendConfig {
    const Net *net;       // NULL unless the backend needs one. It is freed after open(), but see net_share().
    const char *net_path; // Where another process can load it from, or NULL.
    Net *spare_net; // The same, if nobody else needs its tensors: the backend may free them early. Or NULL.
    KeyList keys;
    Notifier notifier;
    bool is_automatic; // The user has not named it, so it should refuse a device that the CPU beats.
    // For wrappers. The child has a list of its own, or else shares its parent's.
    Backend *(*open_child)(void *opener, KeyList keys, bool is_own_list, Error *error);
    void *opener;
} BackendConfig;

typedef struct BackendOps {
    const char *name;
    bool needs_net, is_wrapper;
    // Sets `state`, `batch_size` and `details`, and without a net `traits`. close() follows even a failure.
    bool (*open)(Backend *backend, const BackendConfig *config, Error *error);
    void (*close)(Backend *backend);
    // Optional. close_lane() follows even a failure.
    bool (*open_lane)(Lane *lane, Error *error);
    void (*close_lane)(Lane *lane);
    // The batch is the backend's from submit() until wait() returns. A backend that computes on the CPU has
    // no submit(), and does its work in wait(): so the search's threads are the only ones that compute.
    bool (*submit)(Lane *lane, Error *error);
    BatchStatus (*wait)(Lane *lane, Error *error);
    // While `can_refine`, the backend would get faster by some work of its own. refine() does that until it
    // is done, and returns true, or until `interrupt`, which may be NULL. It changes no result. adopt() then
    // switches over, which does. No batch may be in flight during either.
    bool (*refine)(Backend *backend, const atomic_bool *interrupt);
    void (*adopt)(Backend *backend);
    // Optional. Says what refining has chosen and what it has turned down, a line at a time.
    void (*report)(const Backend *backend, Notifier lines);
    // For a GPU backend: the bytes of the real GPU that it would take here. 0 without one, or without its
    // libraries.
    int64_t (*gpu_memory)(const struct BackendOps *ops);
    // Optional. Says which vendor libraries load, and lists the devices, a line at a time.
    void (*survey)(KeyList keys, Notifier lines);
    // Optional. Looks for faster settings for at most that long, and stores them for later runs.
    bool (*tune)(Backend *backend, double seconds, Notifier progress, Error *error);
} BackendOps;

struct Backend {
    const BackendOps *ops;
    void *state;
    NetTraits traits;
    int batch_size; // What the search should gather, unless told otherwise.
    int threads;    // How many searching threads keep it busy; 0 is one for each core.
    bool uses_cpu;  // It computes on the thread that waits.
    bool can_refine;
    bool refines_slowly;  // That takes many seconds, however small the net.
    Notifier progress;    // Of refining, for someone who is waiting for it.
    bool is_reduced;      // It computes in less than fp32.
    uint64_t net_hash;    // 0 without a net.
    double multiply_adds; // For one position; 0 without a net.
    double measured_rate; // Evaluations per second, if it had to outrun the CPU to be chosen. Otherwise 0.
    char details[512];    // Such as the instruction set, for the line that announces it.
    Lane lanes[MAX_THREADS];
};

Backend *backend_start(const BackendOps *ops, const BackendConfig *config, Error *error);

// adopt(), with a notice of the result.
void backend_adopt(Backend *backend, Notifier notifier);

// refine() and adopt(), however long that takes, if there is anything to refine. It shows its progress.
void backend_settle(Backend *backend, Notifier notifier);

// report(), if the backend has one.
void backend_report(const Backend *backend, Notifier lines);

// `wanted` is the Threads option.
int backend_thread_count(const Backend *backend, int wanted);

// The lane of that number, with room for `capacity` positions and an empty batch. Lanes stay open, so asking
// again is free. One thread at a time may use a number.
Lane *backend_lane(Backend *backend, int number, int capacity, Error *error);
void backend_close(Backend *backend);

static inline int lane_number(const Lane *lane) {
    return (int)(lane - lane->backend->lanes);
}

void request_encode(EvalRequest *request, const Game *game, const MoveList *moves, InputFormat format,
                    HistoryFill fill);

// Appends the game's last position to the lane's batch.
void lane_add(Lane *lane, const Game *game, const MoveList *moves, HistoryFill fill);

// Submits the batch, and waits for it. A result that is not finite fails it.
BatchStatus lane_evaluate(Lane *lane, Error *error);

// Sets wl and d from a value head's outputs: three logits for win, draw and loss, or one number for tanh.
void eval_set_value(EvalResult *result, const float *outputs, int count);

// The softmax of the logits over `temperature`.
void eval_priors(const EvalResult *result, int move_count, float temperature, float *priors);

static inline bool batch_is_cancelled(const Batch *batch) {
    return batch->cancel && atomic_load_explicit(batch->cancel, memory_order_relaxed);
}
