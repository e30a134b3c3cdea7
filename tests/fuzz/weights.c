// A net either is refused with a reason, or runs. One that runs can be exported to ONNX.
#include "backends/cpu/cpu.h"
#include "fuzz.h"
#include "net/load.h"
#include "net/onnx/export.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error = {0};
    KeyTree tree;
    keys_parse(&tree, size % 2 ? "precision=fp32" : "precision=bf16", &error);
    Net *net = net_load(fuzz_file(data, size), (HeadChoice){0}, &error);
    if (net && !net->onnx) {
        OnnxModel *model = onnx_export(net, (OnnxExportOptions){0}, &error);
        assert(model);
        onnx_model_free(model);
    }
    Backend *backend =
        net ? backend_start(&cpu_backend, &(BackendConfig){.net = net, .keys = {&tree, 0}}, &error) : NULL;
    assert(backend || error.message[0]);
    if (backend)
        fuzz_evaluate(backend);
    backend_close(backend);
    net_free(net);
    return 0;
}
