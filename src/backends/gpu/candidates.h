// The fast paths of a GPU. Each is a candidate, which plays only once it has proved right and faster on the
// card at hand, or if its key forces it.
#pragma once

#include "base/keys.h"

// In the order of the race. Each is tried on top of those before it that were kept.
typedef enum {
    CANDIDATE_GRAPHS,
    CANDIDATE_PEDANTIC,
    CANDIDATE_ONE_PASS,
    CANDIDATE_FUSED_TOWER,
    CANDIDATE_TENSOR_ATTENTION,
    CANDIDATE_HALF_SUMS,
    CANDIDATE_OWN_PRODUCT,
    CANDIDATE_FP16,
    CANDIDATE_INT8,
    CANDIDATE_OWN_INT8,
    CANDIDATE_WHOLE_WAVES,
    CANDIDATE_TIMED_ALGORITHMS,
    CANDIDATE_COUNT,
} Candidate;

typedef unsigned CandidateSet;
#define ONLY(candidate) (1U << (candidate))

// These candidates round more coarsely, so they may be too inexact for a net even when nothing is wrong.
#define LESS_EXACT_CANDIDATES                                                                                \
    (ONLY(CANDIDATE_HALF_SUMS) | ONLY(CANDIDATE_FP16) | ONLY(CANDIDATE_INT8) | ONLY(CANDIDATE_OWN_INT8))
#define INT8_CANDIDATES (ONLY(CANDIDATE_INT8) | ONLY(CANDIDATE_OWN_INT8))

// These candidates do nothing until the race has measured what they need: the layers for int8, the batch
// size, or the library's algorithms.
#define MEASURED_CANDIDATES (INT8_CANDIDATES | ONLY(CANDIDATE_WHOLE_WAVES) | ONLY(CANDIDATE_TIMED_ALGORITHMS))

enum { MAX_INT8_OPS = 4096, MAX_TIMED_SHAPES = 64 };

// One way to run a net on a device. It holds no pointers, and is stored in the cache.
typedef struct Path {
    CandidateSet on;
    int batch_size;                       // The positions that the search should gather.
    uint8_t int8_ops[MAX_INT8_OPS / 8];   // A bit for each op. They count only with an int8 candidate.
    uint8_t algorithms[MAX_TIMED_SHAPES]; // For each shape of product, the place in the library's list.
} Path;

static inline bool path_has(const Path *path, Candidate candidate) {
    return (path->on & ONLY(candidate)) != 0;
}

static inline bool path_has_int8_op(const Path *path, int op) {
    return (path->on & INT8_CANDIDATES) && op < MAX_INT8_OPS && (path->int8_ops[op / 8] >> op % 8 & 1);
}

// The name is also the key that forces or forbids the candidate. fp16 is the exception: `precision` controls
// it.
const char *candidate_name(Candidate candidate);

// Appends the names of the set's candidates, each after ", " if there is text before it.
void candidates_describe(CandidateSet set, char *text, size_t size);

// The candidate that is likeliest to be at fault. The set must not be empty.
Candidate riskiest_candidate(CandidateSet set);

// The candidates that the user's keys force on, and those that they forbid.
typedef struct CandidateKeys {
    CandidateSet forced, forbidden;
} CandidateKeys;

// Adds what the keys say to the two sets.
bool candidate_keys_read(CandidateKeys *chosen, KeyList keys, Error *error);

// What a device can do.
typedef struct CandidateRules {
    CandidateSet offered;
    // Those that are on from the start, without a race: the card is known to want them.
    CandidateSet plain;
    bool library_sums_in_half; // In fp16, the vendor's product cannot keep its sums in fp32.
} CandidateRules;

// The set with that candidate and all that it needs, and without those that it replaces.
CandidateSet candidates_with(CandidateRules rules, CandidateSet set, Candidate candidate);

// The set without that candidate, or any that needs it.
CandidateSet candidates_without(CandidateRules rules, CandidateSet set, Candidate candidate);
