// A backend on any Device. It has a fixed few streams, each with its own activations, and lanes take them in
// turn: so device memory does not grow with the number of threads.
//
// It starts on the plain path, or on the one that an earlier race has chosen. Refining races the candidates
// in another process, loads the winner beside the path that plays, and records its graphs.
#pragma once

#include "backends/gpu/race/racer.h"
#include "backends/gpu/trial.h"

typedef enum { GPU_FP32, GPU_FP16, GPU_AUTO } GpuPrecision;

// A backend's `state`.
typedef struct Gpu {
    GpuContext context;
    RaceRules rules;
    bool has_fixed_batch_size; // The key minibatch-size has set it.

    // For refining, during which no batch is in flight.
    Trial trial; // Has START_POSITIONS, for the quick check of gpu_check().
    Racer racer;
    Pipeline *next; // The winner, while it is loading and until it is adopted.
    bool is_next_decided;
    bool must_load_late; // The winner does not fit beside the path that plays, so gpu_adopt() loads it.

    Monitor monitor; // Guards the rest, and the device.
    Pipeline *pipeline;
    unsigned turn;
    int steps_down;
    bool has_failed; // The device has failed, and the race's record has been told.
    // The candidates that were on before a step down to a safer path, until a batch comes out finite. Else 0.
    CandidateSet before_steps;
} Gpu;

// rules.c: works out the starting path from the keys and the card. The `precision` key overrides the
// parameter.
bool gpu_read_rules(RaceRules *rules, const Device *device, KeyList keys, GpuPrecision precision,
                    Error *error);

// rules.c: the candidates of `on` without those that the race has added. If `on` is in fp32, so is the
// result.
CandidateSet gpu_plain_part(const Gpu *gpu, CandidateSet on);

// open.c: takes over the device, which may be NULL after a failure.
bool gpu_open(Backend *backend, const BackendConfig *config, Device *device, GpuPrecision precision,
              Error *error);
void gpu_close(Backend *backend);

// open.c: a quick check against the CPU, in a full batch and a small one. It records the full batch's graph.
bool gpu_check(Gpu *gpu, Pipeline *pipeline, Error *error);

// open.c: loads and checks that path, in place of the one that plays. After a failure there is none.
bool gpu_switch(Gpu *gpu, const Path *path, Error *error);

// refine.c
bool gpu_refine(Backend *backend, const atomic_bool *interrupt);
void gpu_adopt(Backend *backend);
void gpu_stop_refining(Gpu *gpu);
void gpu_describe(Backend *backend);
void gpu_report(const Backend *backend, Notifier lines);

// refine.c: forgets the earlier race, and runs one for at most that long. Refining then loads the winner.
void gpu_rerun_race(Gpu *gpu, double seconds, Notifier progress);

// lane.c
bool gpu_open_lane(Lane *lane, Error *error);
void gpu_close_lane(Lane *lane);
bool gpu_submit(Lane *lane, Error *error);
BatchStatus gpu_wait(Lane *lane, Error *error);

// NULL unless it is a GPU backend.
static inline Gpu *gpu_of(const Backend *backend) {
    return backend->ops->wait == gpu_wait ? backend->state : NULL;
}

// bare_products.c: the evaluations per second if the library's products were all the work, or 0 after a
// failure.
double gpu_bare_product_rate(Gpu *gpu, Error *error);

#define GPU_BACKEND_OPS                                                                                      \
    .needs_net = true, .close = gpu_close, .open_lane = gpu_open_lane, .close_lane = gpu_close_lane,         \
    .submit = gpu_submit, .wait = gpu_wait, .refine = gpu_refine, .adopt = gpu_adopt, .report = gpu_report
