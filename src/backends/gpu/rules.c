// From the user's keys to the path that a GPU starts on, and the candidates that it may race.
#include "backends/gpu/gpu.h"

static bool read_precision(CandidateKeys *chosen, KeyList keys, GpuPrecision precision, Error *error) {
    Text name;
    if (keys_text(keys, "precision", &name)) {
        if (text_is(name, "auto") || text_is(name, "fast")) // A GPU has no wider limits.
            precision = GPU_AUTO;
        else if (text_is(name, "fp32"))
            precision = GPU_FP32;
        else if (text_is(name, "fp16"))
            precision = GPU_FP16;
        else
            return FAIL(error, "precision must be auto, fast, fp32 or fp16, not '%.*s'", TEXT_ARGS(name));
    }
    if (precision == GPU_FP16)
        chosen->forced |= ONLY(CANDIDATE_FP16);
    if (precision == GPU_FP32)
        chosen->forbidden |= ONLY(CANDIDATE_FP16);
    return true;
}

static bool force(RaceRules *rules, const Device *device, Candidate candidate, Error *error) {
    const char *name = candidate_name(candidate);
    if (!(device->candidates.offered & ONLY(candidate)))
        return FAIL(error, "%s has no %s; %s", device->name, name,
                    candidate == CANDIDATE_FP16 ? "use precision=fp32" : "leave that key out");
    const CandidateSet on = candidates_with(device->candidates, rules->start.on, candidate);
    const CandidateSet clashes = (on & rules->keys.forbidden) | (rules->start.on & ~on & rules->keys.forced);
    if (clashes) {
        char others[256] = "";
        candidates_describe(clashes, others, sizeof others);
        return FAIL(error, "%s cannot be forced while the settings %s %s", name,
                    on & rules->keys.forbidden ? "forbid" : "force", others);
    }
    rules->start.on = on;
    return true;
}

bool gpu_read_rules(RaceRules *rules, const Device *device, KeyList keys, GpuPrecision precision,
                    Error *error) {
    *rules = (RaceRules){.start = {.on = device->candidates.plain, .batch_size = device->batch_size}};
    bool races = true;
    if (!read_precision(&rules->keys, keys, precision, error) ||
        !candidate_keys_read(&rules->keys, keys, error) || !keys_flag(keys, "race", &races, error))
        return false;
    for (Candidate i = 0; i < CANDIDATE_COUNT; i++)
        if (rules->keys.forbidden & ONLY(i))
            rules->start.on = candidates_without(device->candidates, rules->start.on, i);
    for (Candidate i = 0; i < CANDIDATE_COUNT; i++)
        if ((rules->keys.forced & ONLY(i)) && !force(rules, device, i, error))
            return false;
    if (!races)
        rules->keys.forbidden = ~rules->start.on;
    return true;
}

CandidateSet gpu_plain_part(const Gpu *gpu, CandidateSet on) {
    const CandidateSet start = gpu->rules.start.on;
    if (on & ONLY(CANDIDATE_FP16))
        return start;
    return candidates_without(gpu->context.device->candidates, start, CANDIDATE_FP16) & on;
}
