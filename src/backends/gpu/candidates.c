#include "backends/gpu/candidates.h"

static const char *const NAMES[CANDIDATE_COUNT] = {
    [CANDIDATE_GRAPHS] = "graph_capture",
    [CANDIDATE_PEDANTIC] = "pedantic",
    [CANDIDATE_ONE_PASS] = "one_pass",
    [CANDIDATE_FUSED_TOWER] = "fused_tower",
    [CANDIDATE_TENSOR_ATTENTION] = "tensor_attention",
    [CANDIDATE_HALF_SUMS] = "half_sums",
    [CANDIDATE_OWN_PRODUCT] = "own_product",
    [CANDIDATE_FP16] = "fp16",
    [CANDIDATE_INT8] = "int8",
    [CANDIDATE_OWN_INT8] = "own_int8",
    [CANDIDATE_WHOLE_WAVES] = "whole_waves",
    [CANDIDATE_TIMED_ALGORITHMS] = "timed_algorithms",
};

// The likeliest cause of a failure comes first: sums in fp16, which can overflow. Then come our own kernels,
// and last what only changes how the libraries run.
static const Candidate BY_RISK[CANDIDATE_COUNT] = {
    CANDIDATE_HALF_SUMS,        CANDIDATE_OWN_INT8,    CANDIDATE_INT8,        CANDIDATE_OWN_PRODUCT,
    CANDIDATE_TENSOR_ATTENTION, CANDIDATE_FUSED_TOWER, CANDIDATE_ONE_PASS,    CANDIDATE_TIMED_ALGORITHMS,
    CANDIDATE_GRAPHS,           CANDIDATE_PEDANTIC,    CANDIDATE_WHOLE_WAVES, CANDIDATE_FP16,
};

const char *candidate_name(Candidate candidate) {
    return NAMES[candidate];
}

void candidates_describe(CandidateSet set, char *text, size_t size) {
    for (int i = 0; i < CANDIDATE_COUNT; i++)
        if (set & ONLY(i))
            text_append(text, size, "%s%s", *text ? ", " : "", NAMES[i]);
}

Candidate riskiest_candidate(CandidateSet set) {
    int i = 0;
    while (i < CANDIDATE_COUNT - 1 && !(set & ONLY(BY_RISK[i])))
        i++;
    return BY_RISK[i];
}

bool candidate_keys_read(CandidateKeys *chosen, KeyList keys, Error *error) {
    for (int i = 0; i < CANDIDATE_COUNT; i++) {
        Text value;
        bool is_forced = false;
        if (i == CANDIDATE_FP16 || !keys_text(keys, NAMES[i], &value) || text_is(value, "auto"))
            continue;
        if (!keys_flag(keys, NAMES[i], &is_forced, error))
            return false;
        if (is_forced)
            chosen->forced |= ONLY(i);
        else
            chosen->forbidden |= ONLY(i);
    }
    return true;
}

// What the candidate needs besides itself, in a set that has it.
static CandidateSet needs_of(CandidateRules rules, CandidateSet set, Candidate candidate) {
    switch (candidate) {
    case CANDIDATE_PEDANTIC:
    case CANDIDATE_TENSOR_ATTENTION:
    case CANDIDATE_HALF_SUMS:
        return ONLY(CANDIDATE_FP16);
    case CANDIDATE_INT8:
    case CANDIDATE_OWN_INT8:
        return ONLY(CANDIDATE_FP16) | ONLY(CANDIDATE_ONE_PASS);
    case CANDIDATE_OWN_PRODUCT: // With cuBLAS it is our kernel for tensor cores, which take only fp16.
        return rules.library_sums_in_half ? 0 : ONLY(CANDIDATE_FP16);
    case CANDIDATE_FP16:
        if (rules.library_sums_in_half && !(set & ONLY(CANDIDATE_HALF_SUMS)))
            return ONLY(CANDIDATE_OWN_PRODUCT); // Only our kernel can then keep the sums in fp32.
        return 0;
    default:
        return 0;
    }
}

CandidateSet candidates_with(CandidateRules rules, CandidateSet set, Candidate candidate) {
    if (ONLY(candidate) & INT8_CANDIDATES)
        set &= ~INT8_CANDIDATES;
    // With such a library, own_product and half_sums replace each other: our portable product takes every
    // layer, which leaves the library none to add up in fp16.
    if (rules.library_sums_in_half &&
        (candidate == CANDIDATE_OWN_PRODUCT || candidate == CANDIDATE_HALF_SUMS))
        set &= ~(ONLY(CANDIDATE_OWN_PRODUCT) | ONLY(CANDIDATE_HALF_SUMS));
    return set | ONLY(candidate) | needs_of(rules, set, candidate);
}

CandidateSet candidates_without(CandidateRules rules, CandidateSet set, Candidate candidate) {
    set &= ~ONLY(candidate);
    for (Candidate other = 0; other < CANDIDATE_COUNT; other++)
        if ((set & ONLY(other)) && (needs_of(rules, set, other) & ~set))
            set = candidates_without(rules, set, other);
    return set;
}
