// The contract between the search and whatever evaluates its positions.
//
// A Backend holds what all threads share, such as packed weights. A Lane is one thread's handle on it: a
// batch, and the memory to compute it in. Several lanes may be in flight at once.
#pragma once

#include "base/keys.h"
#include "net/planes.h"
#include "os/helper.h"

enum { MAX_BATCH = 1024 };

// A mode that will prepare a GPU anew adds this key. The backend then ignores what it has stored for the card
// and the net: a race, which may have refused the card, or a built engine.
#define FORGET_RACE_KEY "forget_race"

typedef struct EvalRequest {
    InputPlanes planes;
    int move_count;
    // It is one of a search's many leaves, where speed is worth some error: the default precision is then
    // `fast`, and otherwise `auto`. Encoding leaves it false.
    bool may_be_fast;
    uint16_t policy_indices[MAX_MOVES]; // Of the legal moves.
} EvalRequest;

// For the side to move.
typedef struct EvalResult {
    float wl, d;             // The chance of a win less that of a loss; the chance of a draw.
    float m;                 // Plies left, or 0 without that head.
    float error;             // The square of the error that the net expects in wl, or 0 without that head.
    float logits[MAX_MOVES]; // In the order of the request's moves.
} EvalResult;

// The bytes of a request that are in use, for copying.
static inline size_t request_size(int move_count) {
    return offsetof(EvalRequest, policy_indices) + (size_t)move_count * sizeof(uint16_t);
}

// The bytes of a result that are in use, for copying.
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
    // For a device without submit(): the thread that waits for it after lane_send(), and what it got.
    Helper courier;
    BatchStatus status;
    Error error;
} Lane;

typedef struct BackendConfig {
    // NULL unless the backend needs a net. It is freed after open(), unless the backend calls net_share().
    const Net *net;
    const char *net_path; // Where another process can load the net from, or NULL.
    // `net` again if nobody else needs its tensors, so that the backend may free them early. Otherwise NULL.
    Net *spare_net;
    KeyList keys;
    Notifier notifier;
    bool is_automatic; // The user has not named it, so it should refuse a device that the CPU beats.

    // The registry's ways to open further backends on the same net. Each takes `opener`.
    void *opener;
    // A wrapper's child. `keys` are a list of the child's own, or else its parent's.
    Backend *(*open_child)(void *opener, KeyList keys, bool is_own_list, Error *error);
    // The backend on the CPU against which one with those keys can be checked.
    Backend *(*open_reference)(void *opener, KeyList keys, Error *error);
    // The best backend that can play at once, for one with those keys that would need minutes to get ready.
    // It is NULL unless someone is waiting to play, and open() must then get ready itself.
    Backend *(*open_stand_in)(void *opener, KeyList keys, Error *error);
} BackendConfig;

typedef struct BackendOps {
    const char *name;
    bool needs_net, is_wrapper;
    bool runs_onnx; // It runs a net that is only an ONNX model, as well as one that has ops.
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
    // While `can_refine`, the backend would get faster by some work of its own, such as a calibration.
    // refine() does that work and changes no result. It returns true when it is done, or false once
    // `interrupt` is set, which may be NULL. adopt() then switches over, and that may change the results.
    // No batch may be in flight during either.
    bool (*refine)(Backend *backend, const atomic_bool *interrupt);
    void (*adopt)(Backend *backend);
    // Optional. Says what refining has chosen and what it has turned down, a line at a time.
    void (*report)(const Backend *backend, Notifier lines);
    // Only GPU backends have it. It gives the memory, in bytes, of the GPU that the backend would take here:
    // at least 1 if there is one, and 0 without a real GPU or without the backend's libraries.
    int64_t (*gpu_memory)(const struct BackendOps *ops);
    // Optional. Says which vendor libraries load, and lists the devices, a line at a time.
    void (*survey)(KeyList keys, Notifier lines);
    // Optional. Looks for faster settings for at most that long, and stores them for later runs.
    bool (*tune)(Backend *backend, double seconds, Notifier progress, Error *error);
} BackendOps;

// The time of a simulated device that takes none. Each search starts it anew. All are milliseconds.
typedef struct VirtualClock {
    _Atomic double now;
    _Atomic double device_free; // When the device will have done what it has been given.
} VirtualClock;

struct Backend {
    const BackendOps *ops;
    void *state;
    NetTraits traits;
    int batch_size;              // What the search should gather, unless told otherwise.
    int threads;                 // How many searching threads keep it busy; 0 is one for each core.
    bool uses_cpu;               // It computes on the thread that waits.
    VirtualClock *virtual_clock; // If there is one, a search keeps to it in place of the real one.
    bool can_refine;
    bool refines_slowly;  // Refining takes many seconds, however small the net.
    Notifier progress;    // Gets the progress of refining, if someone is waiting for it.
    bool is_reduced;      // It computes in less than fp32.
    uint64_t net_hash;    // 0 without a net.
    double multiply_adds; // For one position; 0 without a net, or for an ONNX model.
    double measured_rate; // Evaluations per second, if it had to outrun the CPU to be chosen. Otherwise 0.
    char details[512];    // Such as the instruction set, for the line that announces it.
    Lane lanes[MAX_THREADS];
    Helper searchers[MAX_THREADS - 1]; // A search's threads beside the caller's. They stay for the next one.
};

// Opens one backend, with no regard to names or wrappers in its keys. The error names the backend.
Backend *backend_start(const BackendOps *ops, const BackendConfig *config, Error *error);

// Calls adopt(), and says what the backend has become.
void backend_adopt(Backend *backend, Notifier notifier);

// Refines the backend to the end, however long that takes, and adopts the result. It shows its progress.
void backend_settle(Backend *backend, Notifier notifier);

// Calls report(), if the backend has one.
void backend_report(const Backend *backend, Notifier lines);

// How many threads should search. `wanted` is the Threads option, where 0 leaves it to the backend.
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

// Appends the game's last position to the lane's batch, and returns that request.
EvalRequest *lane_add(Lane *lane, const Game *game, const MoveList *moves, HistoryFill fill);

// Submits the batch, and waits for it. A result that is not finite fails it.
BatchStatus lane_evaluate(Lane *lane, Error *error);

// The same in two halves, between which the caller is free while a device computes. lane_receive() must
// follow, unless lane_send() has failed. A backend on the CPU does all its work in the second half.
bool lane_send(Lane *lane, Error *error);
BatchStatus lane_receive(Lane *lane, Error *error);

// Sets wl and d from a value head's outputs: three logits for win, draw and loss, or one number for tanh.
void eval_set_value(EvalResult *result, const float *outputs, int count);

// The softmax of the logits over `temperature`.
void eval_priors(const EvalResult *result, int move_count, float temperature, float *priors);

static inline bool batch_is_cancelled(const Batch *batch) {
    return batch->cancel && atomic_load_explicit(batch->cancel, memory_order_relaxed);
}
