// Compiles a net's CUDA kernels as the engine would, with the real NVRTC and no card:
//     compile_kernels LIBRARY_FOLDERS CUDA_MAJOR CAPABILITY NET KEYS OUTPUT_FOLDER [KERNEL]
// KEYS force candidates, as in --backend-opts. With int8, every layer that can is in int8. Each module is
// written as NUMBER-KERNEL.cubin, by the first kernel that the net takes from it.
// KERNEL leaves out the modules of other kernels.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cuda/compile.h"
#include "backends/gpu/gpu.h"
#include "backends/net_source.h"
#include "os/files.h"

static bool is_new_module(const Plan *plan, int index) {
    for (int i = 0; i < index; i++)
        if (strcmp(plan->commands[i].macros, plan->commands[index].macros) == 0)
            return false;
    return true;
}

static bool compile_plan(const Nvrtc *nvrtc, int capability, const Plan *plan, const char *only,
                         const char *folder, Error *error) {
    bool ok = true;
    for (int i = 0; ok && i < plan->count; i++) {
        if (!is_new_module(plan, i) || (only && strcmp(only, plan->commands[i].kernel) != 0))
            continue;
        Blob image;
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "%s/%d-%s.cubin", folder, i, plan->commands[i].kernel);
        ok = cuda_compile(nvrtc, capability, plan->commands[i].macros, &image, error) &&
             file_write_whole(path, image.data, image.size, error);
        free(image.data);
    }
    return ok;
}

int main(int argc, char **argv) {
    static NetSource source;
    static KeyTree tree;
    const KeyList keys = {&tree, 0};
    const Device device = {.candidates.offered = ~0U, .fuses_epilogue = true, .max_threads = 1024};
    Nvrtc nvrtc;
    RaceRules rules;
    Plan plan = {0};
    Error error = {.message = "wrong arguments"};
    if (argc >= 7)
        net_source_locate(&source, argv[4]);
    bool ok = argc >= 7 && nvrtc_load(&nvrtc, (int)strtol(argv[2], NULL, 10), argv[1], &error) &&
              keys_parse(&tree, argv[5], &error) && net_source_load(&source, keys, &error) &&
              gpu_read_rules(&rules, &device, keys, GPU_AUTO, &error);
    memset(rules.start.int8_ops, 0xff, sizeof rules.start.int8_ops);
    ok = ok && plan_make(&plan, source.net, &device, &rules.start, &error) &&
         compile_plan(&nvrtc, (int)strtol(argv[3], NULL, 10), &plan, argv[7], argv[6], &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    plan_free(&plan);
    net_source_free(&source);
    return !ok;
}
