// What the composed backends share: their children, and going on without one that fails.
#pragma once

#include "backends/backend.h"

enum { MAX_CHILDREN = 32 };

typedef struct ChildBackend {
    Backend *backend;
    atomic_bool is_dropped;
} ChildBackend;

// The first member of each composed backend's state.
typedef struct Children {
    ChildBackend at[MAX_CHILDREN];
    int count;
    const char *owner;
    Notifier notifier;
} Children;

// Allocates a state of that size and opens the children. `lists` gets their keys. The backend's batch size is
// then the least of theirs, and its threads their sum.
void *children_open(Backend *backend, const BackendConfig *config, size_t state_size,
                    KeyList lists[MAX_CHILDREN], Error *error);

// Adds a child that does not count towards the backend's batch size and threads. On failure it closes the
// child.
bool children_add(Backend *backend, Backend *child, Error *error);

// Closes the children, and frees the state.
void children_close(Backend *backend);

bool children_refine(Backend *backend, const atomic_bool *interrupt);
void children_adopt(Backend *backend);
void children_report(const Backend *backend, Notifier lines);

#define WRAPPER_OPS                                                                                          \
    .is_wrapper = true, .refine = children_refine, .adopt = children_adopt, .report = children_report

// Has one child evaluate the batches together, on its lane of that number. A child that fails is dropped.
BatchStatus child_evaluate(Children *children, int index, int lane_number, Batch *const *batches,
                           int batch_count, Error *error);

// Tries the children that are left, from `first` on and round again, until one succeeds.
BatchStatus children_evaluate(Children *children, int first, int lane_number, Batch *batch, Error *error);

// Sets the error for when every child has been dropped, and returns BATCH_FAILED.
BatchStatus children_exhausted(const Children *children, Error *error);
