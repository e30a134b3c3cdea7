// An ONNX model, bare or wrapped, either is refused with a reason, or has the ports that a backend counts on.
// Nodes can then be added to it. No runtime is involved.
#include "fuzz.h"
#include "net/load.h"
#include "net/onnx/amend.h"
#include "net/onnx/parse.h"
#include "net/policy.h"

static void check_ports(const OnnxModel *model) {
    assert(onnx_has(model, ONNX_INPUT) && onnx_has(model, ONNX_POLICY));
    assert(onnx_has(model, ONNX_WDL) != onnx_has(model, ONNX_VALUE));
    assert(model->ports[ONNX_POLICY].size == POLICY_SIZE && model->batch_size >= 0);
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++) {
        const OnnxPort *port = &model->ports[role];
        int64_t size = 1;
        for (int i = 1; i < port->rank; i++)
            size *= port->shape[i];
        assert(!onnx_has(model, role) || (size == port->size && onnx_type_size(port->type) > 0));
    }
}

static void amend(OnnxModel *model) {
    Error error = {0};
    Onnx__Model *amended = NULL;
    if (onnx_amend(model, (OnnxAmendments){.scales_clock = true, .adds_softmax = true}, &error))
        amended = onnx_parse_structure((Span){model->bytes, model->size}, &error);
    assert(amended || error.message[0]);
    onnx__model__free_unpacked(amended, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error = {0};
    Net *net = net_load(fuzz_file(data, size), (HeadChoice){0}, &error);
    assert(net || error.message[0]);
    if (net && net->onnx) {
        check_ports(net->onnx);
        if (net->onnx->kind == ONNX_KIND_LC0)
            amend(net->onnx);
    }
    net_free(net);
    return 0;
}
