"""Small ONNX models with the input and outputs of lc0's nets, and weight files that wrap them."""

import numpy as np
from netfile import net_class
from onnx import TensorProto, helper, numpy_helper

PLANES = "/input/planes"
USUAL_OUTPUTS = {"/output/policy": [1858], "/output/wdl": [3], "/output/mlh": [1]}


def tensor(name, shape, element_type=TensorProto.FLOAT):
    """An input or output, with a free batch before the shape."""
    return helper.make_tensor_value_info(name, element_type, ["batch", *shape])


def small_model(outputs=USUAL_OUTPUTS, softmax=True):
    """Each output is a random multiple of one weighted sum of the planes. `softmax` acts on a WDL output."""
    random = np.random.default_rng(1)
    weights = {"mix": random.normal(0, 0.1, (112, 1))}
    nodes = [
        helper.make_node("ReduceMean", [PLANES], ["means"], axes=[2, 3], keepdims=0),
        helper.make_node("MatMul", ["means", "mix"], ["sum"]),
    ]
    for name, shape in outputs.items():
        weights[f"{name}/weights"] = random.normal(0, 1, (1, *shape))
        last = "Softmax" if softmax and shape == [3] else "Identity"
        nodes.append(helper.make_node("MatMul", ["sum", f"{name}/weights"], [f"{name}/product"]))
        nodes.append(helper.make_node(last, [f"{name}/product"], [name]))
    graph = helper.make_graph(
        nodes,
        "small",
        [tensor(PLANES, [112, 8, 8])],
        [tensor(name, shape) for name, shape in outputs.items()],
        [numpy_helper.from_array(values.astype(np.float32), name) for name, values in weights.items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def wrapper_of(model):
    """A weight file's message around a model with the usual names, or around any bytes."""
    net = net_class()(magic=0x1C0)
    net.min_version.minor = 28
    header, wrapped = net.format.network_format, net.onnx_model
    header.input, header.network, header.moves_left = 1, 5, 1
    wrapped.model = model if isinstance(model, bytes) else model.SerializeToString()
    wrapped.input_planes = PLANES
    wrapped.output_policy, wrapped.output_wdl, wrapped.output_mlh = USUAL_OUTPUTS
    return net
