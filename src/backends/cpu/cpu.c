#include "backends/cpu/cpu.h"

#include <stdlib.h>

#include "backends/cpu/execute.h"

typedef struct CpuBackend {
    Program program;
    int chunk;
} CpuBackend;

static bool choose_isa(KeyList keys, Isa *isa, Error *error) {
    Text name = text_of(isa_name(isa_best()));
    keys_text(keys, "isa", &name);
    *isa = isa_from_name(name);
    if (*isa == ISA_COUNT)
        return FAIL(error, "isa must be c, avx2 or avx512, not '%.*s'", TEXT_ARGS(name));
    return isa_is_supported(*isa) ||
           FAIL(error, "this processor lacks %s; its best is %s", isa_name(*isa), isa_name(isa_best()));
}

bool cpu_open_with(Backend *backend, const BackendConfig *config, const Kernels *kernels, Error *error) {
    Text precision = text_of("auto");
    keys_text(config->keys, "precision", &precision);
    if (!text_is(precision, "auto") && !text_is(precision, "fp32"))
        return FAIL(error, "precision must be auto or fp32, not '%.*s'", TEXT_ARGS(precision));
    CpuBackend *self = backend->state = calloc(1, sizeof *self);
    if (!self)
        return FAIL(error, "out of memory");
    self->chunk = 16;
    backend->batch_size = 8;
    backend->uses_cpu = true;
    return keys_integer(config->keys, "chunk", 1, 256, &self->chunk, error) &&
           program_build(&self->program, config->net, kernels, error);
}

static bool cpu_open(Backend *backend, const BackendConfig *config, Error *error) {
    Isa isa = ISA_C;
    if (!choose_isa(config->keys, &isa, error))
        return false;
    text_append(backend->details, sizeof backend->details, "%s, fp32", isa_name(isa));
    return cpu_open_with(backend, config, kernels_for(isa), error);
}

void cpu_close(Backend *backend) {
    CpuBackend *self = backend->state;
    if (self)
        program_free(&self->program);
    free(self);
}

bool cpu_open_lane(Lane *lane, Error *error) {
    const CpuBackend *self = lane->backend->state;
    lane->state = calloc(1, sizeof(Workspace));
    if (!lane->state)
        return FAIL(error, "out of memory");
    return workspace_reserve(lane->state, &self->program, MIN(self->chunk, lane->batch.capacity), error);
}

void cpu_close_lane(Lane *lane) {
    Workspace *workspace = lane->state;
    if (workspace)
        pages_release(&workspace->pages);
    free(workspace);
}

BatchStatus cpu_wait(Lane *lane, Error *error) {
    (void)error;
    const CpuBackend *self = lane->backend->state;
    return program_run(&self->program, lane->state, &lane->batch);
}

const BackendOps cpu_backend = {
    .name = "cpu",
    .needs_net = true,
    .open = cpu_open,
    .close = cpu_close,
    .open_lane = cpu_open_lane,
    .close_lane = cpu_close_lane,
    .wait = cpu_wait,
};
