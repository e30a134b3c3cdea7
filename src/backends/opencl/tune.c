// Tuning CLBlast's matrix product in fp32 on the user's own net. Each tiling must pass the self-test, and is
// timed on whole batches. The race then runs again, since it has checked and timed the earlier settings.
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/gpu.h"
#include "backends/opencl/state.h"
#include "os/clock.h"

// A work group of threads_m by threads_n computes a tile of the output. The direct kernel reads the matrices
// as they lie, and has square tiles; the other one first copies them into its own layout.
typedef struct Tiling {
    size_t is_direct, tile_m, tile_n, threads_m, threads_n, vector, uses_local_memory;
} Tiling;

// The likeliest first, since time may run out.
static const Tiling TILINGS[] = {
    {false, 64, 64, 16, 16, 2, true},   {true, 32, 32, 8, 8, 2, true},     {false, 64, 64, 8, 8, 4, false},
    {false, 128, 128, 16, 16, 4, true}, {false, 64, 64, 8, 8, 4, true},    {true, 32, 32, 8, 8, 4, true},
    {false, 32, 32, 8, 8, 4, false},    {false, 128, 64, 16, 8, 4, true},  {false, 64, 128, 8, 16, 4, true},
    {true, 64, 64, 16, 16, 4, true},    {false, 32, 32, 8, 8, 2, true},    {false, 64, 64, 8, 8, 8, false},
    {true, 16, 16, 8, 8, 2, true},      {false, 128, 64, 16, 8, 8, false}, {false, 64, 32, 16, 8, 4, false},
    {true, 32, 32, 16, 16, 2, true},
};

typedef struct Parameter {
    const char *name;
    size_t value;
} Parameter;

static bool override(const OpenClDevice *device, const char *kernel, const Parameter *parameters, int count) {
    const char *names[16];
    size_t values[16];
    for (int i = 0; i < count; i++) {
        names[i] = parameters[i].name;
        values[i] = parameters[i].value;
    }
    return device->api.CLBlastOverrideParameters(device->card.id, kernel, CLBlastPrecisionSingle,
                                                 (size_t)count, names, values) == CLBlastSuccess;
}

static bool apply(const OpenClDevice *device, const Tiling *t) {
    // CLBlast takes the direct kernel where m * n * k is below the cube of this.
    const Parameter threshold = {"XGEMM_MIN_INDIRECT_SIZE", t->is_direct ? 1 << 20 : 96};
    const Parameter direct[] = {{"WGD", t->tile_m},
                                {"MDIMCD", t->threads_m},
                                {"MDIMAD", t->threads_m},
                                {"NDIMCD", t->threads_n},
                                {"NDIMBD", t->threads_n},
                                {"VWMD", t->vector},
                                {"VWND", t->vector},
                                {"KWID", 2},
                                {"PADA", 1},
                                {"PADB", 1}};
    const Parameter indirect[] = {{"MWG", t->tile_m},
                                  {"NWG", t->tile_n},
                                  {"MDIMC", t->threads_m},
                                  {"MDIMA", t->threads_m},
                                  {"NDIMC", t->threads_n},
                                  {"NDIMB", t->threads_n},
                                  {"VWM", t->vector},
                                  {"VWN", t->vector},
                                  {"SA", t->uses_local_memory},
                                  {"SB", t->uses_local_memory},
                                  {"KWG", 32},
                                  {"KWI", 2},
                                  {"STRM", 0},
                                  {"STRN", 0},
                                  {"GEMMK", 0},
                                  {"KREG", 1}};
    if (!override(device, "GemmRoutine", &threshold, 1))
        return false;
    if (t->is_direct)
        return override(device, "XgemmDirect", direct, COUNT_OF(direct));
    return override(device, "Xgemm", indirect, COUNT_OF(indirect));
}

void opencl_apply_tuning(OpenClDevice *device, const char *workload, Notifier notifier) {
    device->tuning_key = (CacheKey){"opencl-tuning", device->base.identity.hash};
    cache_key_add_text(&device->tuning_key, workload);
    Blob stored;
    if (!cache_read(device->tuning_key, &stored))
        return;
    if (stored.size == sizeof(Tiling) && apply(device, stored.data))
        notify(notifier, "using the stored tuning for %s", device->card.name);
    free(stored.data);
}

// Evaluations per second, or 0 if the device refuses the tiling or computes wrongly with it.
static double try_tiling(Gpu *gpu, const Tiling *tiling, Error *error) {
    context_recover(&gpu->context);
    if (tiling && !apply((OpenClDevice *)gpu->context.device, tiling)) {
        error_set(error, "CLBlast refuses it");
        return 0;
    }
    const int size = pipeline_full_size(gpu->pipeline);
    if (!gpu_check(gpu, gpu->pipeline, error))
        return 0;
    return trial_rate(&gpu->trial, gpu->pipeline, size, error);
}

static bool try_tilings(Gpu *gpu, double deadline, Notifier progress, Error *error) {
    const OpenClDevice *device = (OpenClDevice *)gpu->context.device;
    const Path in_fp32 = {.batch_size = gpu->rules.start.batch_size};
    if (!gpu_switch(gpu, &in_fp32, error))
        return false;
    const double start_rate = try_tiling(gpu, NULL, error);
    if (start_rate == 0)
        return false;
    notify(progress, "present settings: %.0f evaluations/s", start_rate);
    double best_rate = start_rate;
    double longest = 0; // A compile cannot be interrupted, so none starts that might overrun.
    for (int i = 0; i < COUNT_OF(TILINGS) && clock_ms() + longest < deadline; i++) {
        const double start = clock_ms();
        Tiling tiling = TILINGS[i];
        const double rate = try_tiling(gpu, &tiling, error);
        longest = fmax(longest, clock_ms() - start);
        const bool is_better = rate > 1.02 * best_rate;
        if (rate == 0)
            notify(progress, "%d of %d: unusable: %s", i + 1, COUNT_OF(TILINGS), error->message);
        else
            notify(progress, "%d of %d: %.0f evaluations/s%s", i + 1, COUNT_OF(TILINGS), rate,
                   is_better ? ", stored" : "");
        if (is_better && !cache_write(device->tuning_key, (Blob){&tiling, sizeof tiling}, error))
            return false;
        if (is_better)
            best_rate = rate;
    }
    notify(progress, "best: %.0f evaluations/s, %.2f times the start", best_rate, best_rate / start_rate);
    return true;
}

// The tilings get half of the time, and the race the rest. The race runs in a process of its own, which loads
// the stored tiling; this process is left with the last one that it tried.
bool opencl_tune(Backend *backend, double seconds, Notifier progress, Error *error) {
    const double deadline = clock_ms() + 1000 * seconds;
    Gpu *gpu = backend->state;
    if (!try_tilings(gpu, clock_ms() + 500 * seconds, progress, error))
        return false;
    gpu_rerun_race(gpu, (deadline - clock_ms()) / 1000, progress);
    return true;
}
