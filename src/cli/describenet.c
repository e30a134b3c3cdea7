#include <stdio.h>
#include <string.h>

#include "backends/cpu/cpu.h"
#include "cli/isolate.h"
#include "cli/modes.h"

static bool print_precision(Net *net, KeyList keys, Error *error) {
    Backend *cpu =
        backend_start(&cpu_backend, &(BackendConfig){.net = net, .spare_net = net, .keys = keys}, error);
    if (!cpu)
        return false;
    fflush(stdout);
    if (cpu->can_refine)
        notify(STDERR_NOTICES, "calibrating, once for this net");
    backend_settle(cpu, (Notifier){0});
    printf("CPU precision: %s\n", cpu->details);
    backend_close(cpu);
    return true;
}

static void indent(void *context, const char *text) {
    notify(*(const Notifier *)context, "  %s", text);
}

// For the backend that is named, or else for the GPU that `auto` would try first. Without a GPU it says
// nothing.
bool describe_gpu_task(Settings *settings, const char *argument, Notifier lines, Error *error) {
    (void)argument;
    BackendChoice *choice = &settings->backend;
    const BackendOps *ops = backend_named(text_of(choice->name), error);
    if (strcmp(choice->name, AUTO_BACKEND) == 0)
        ops = first_gpu_backend();
    if (!ops || ops->runs_onnx || !(ops->gpu_memory || ops->is_wrapper))
        return true;
    text_copy(text_of(ops->name), choice->name, sizeof choice->name);
    Backend *backend = backend_open(choice, SIGNS_OF_LIFE, error);
    if (backend && backend->refines_slowly) {
        finish_race(backend, STDERR_NOTICES);
        notify(lines, "GPU path: %s (%s)", backend->ops->name, backend->details);
        backend_report(backend, (Notifier){indent, &lines});
    }
    backend_close(backend);
    return backend != NULL;
}

static void print_line(void *context, const char *text) {
    (void)context;
    puts(text);
}

// A GPU that fails says nothing against the net.
static void print_gpu_path(const Settings *settings) {
    Error error;
    if (run_isolated("describe-gpu", "", settings, BACKEND_SILENCE_SECONDS, (Notifier){print_line, NULL},
                     &error) != TASK_DONE)
        printf("GPU path: none, since %s\n", error.message);
}

static bool print_net(NetSource *source, KeyList keys, Error *error) {
    const Net *net = net_source_load(source, keys, error);
    if (!net)
        return false;
    printf("File: %s\n%s", source->path, net->description);
    if (net->onnx) // The rest concerns our own kernels, which do not run a model.
        return true;
    printf("Multiply-adds: %.1f million\n", net_multiply_adds(net) / 1e6);
    return print_precision(source->net, keys, error);
}

bool run_describenet(Settings *settings, Error *error) {
    KeyTree tree;
    if (!keys_parse(&tree, settings->backend.options, error))
        return false;
    NetSource source;
    net_source_locate(&source, settings->backend.weights);
    const bool ok = print_net(&source, (KeyList){&tree, 0}, error);
    const bool has_ops = ok && !source.net->onnx;
    net_source_free(&source);
    if (has_ops)
        print_gpu_path(settings);
    return ok;
}
