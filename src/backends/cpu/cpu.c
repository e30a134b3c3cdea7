#include "backends/cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cpu/execute.h"
#include "backends/cpu/precision.h"

typedef struct CpuBackend {
    Program program;
    Precision precision;
    int chunk;
    char kernels_name[64];
} CpuBackend;

static bool choose_isa(KeyList keys, Isa *isa, Error *error) {
    Text name = text_of(isa_name(isa_best()));
    keys_text(keys, "isa", &name);
    *isa = isa_from_name(name);
    if (*isa != ISA_COUNT)
        return isa_is_supported(*isa) ||
               FAIL(error, "this processor lacks %s; its best is %s", isa_name(*isa), isa_name(isa_best()));
    char known[128] = "";
    for (Isa each = ISA_C; each < ISA_COUNT; each++)
        text_append(known, sizeof known, "%s%s", each ? ", " : "", isa_name(each));
    return FAIL(error, "isa must be one of %s, not '%.*s'", known, TEXT_ARGS(name));
}

// How many positions go through the net together. A convolution's products have 4 rows for each position, and
// need 32 rows for the arithmetic to take longer than fetching the weights. A transformer's have 64 for each,
// so it gains more from fewer positions, whose activations fit the cache.
static int usual_chunk(const Net *net) {
    for (int i = 0; i < net->op_count; i++)
        if (net->ops[i].kind == OP_CONVOLUTION)
            return 8;
    return 4;
}

static void describe(Backend *backend) {
    const CpuBackend *self = backend->state;
    text_copy(text_of(self->kernels_name), backend->details, sizeof backend->details);
    backend->is_reduced = precision_describe(&self->precision, backend->details, sizeof backend->details);
    backend->can_refine = self->precision.is_pending;
}

bool cpu_open_with(Backend *backend, const BackendConfig *config, const Kernels *kernels, const char *name,
                   Error *error) {
    CpuBackend *self = backend->state = calloc(1, sizeof *self);
    if (!self)
        return FAIL(error, "out of memory");
    text_append(self->kernels_name, sizeof self->kernels_name, "%s", name);
    self->chunk = usual_chunk(config->net);
    backend->batch_size = 8;
    backend->uses_cpu = true;
    if (!keys_integer(config->keys, "chunk", 1, MAX_CHUNK, &self->chunk, error) ||
        !program_build(&self->program, config->net, config->spare_net, kernels, error) ||
        !precision_start(&self->precision, &self->program, config->net, name, config->keys, error))
        return false;
    describe(backend);
    return true;
}

static bool cpu_open(Backend *backend, const BackendConfig *config, Error *error) {
    Isa isa = ISA_C;
    if (!choose_isa(config->keys, &isa, error))
        return false;
    const Kernels kernels = kernels_for(isa);
    return cpu_open_with(backend, config, &kernels, isa_name(isa), error);
}

void cpu_close(Backend *backend) {
    CpuBackend *self = backend->state;
    if (self) {
        precision_free(&self->precision);
        program_free(&self->program);
    }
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

static bool cpu_refine(Backend *backend, const atomic_bool *interrupt) {
    return precision_refine(&((CpuBackend *)backend->state)->precision, interrupt);
}

static void cpu_adopt(Backend *backend) {
    precision_adopt(&((CpuBackend *)backend->state)->precision);
    describe(backend);
}

const BackendOps cpu_backend = {
    .name = "cpu",
    .needs_net = true,
    .open = cpu_open,
    .close = cpu_close,
    .open_lane = cpu_open_lane,
    .close_lane = cpu_close_lane,
    .wait = cpu_wait,
    .refine = cpu_refine,
    .adopt = cpu_adopt,
};
