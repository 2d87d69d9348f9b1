"""The ONNX format: a file for each graph, with the names and shapes that TFLite's has."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
from tf2onnx import optimizer, tf_loader, tfonnx
from tf2onnx.onnx_opset.math import FloorDiv, FloorMod

from tensorflow_tts.core.errors import RunError, listing
from tensorflow_tts.export.graphs import load_graphs, write_graphs
from tensorflow_tts.export.results import Written
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.store.model import StoredModel

# ONNX Runtime has had this since 1.13, so the one inside Piper's old binaries has it too.
OPSET = 17

# The converter warns of every shape that it cannot infer. What matters is raised or checked here.
logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)


def write(sources: list[StoredModel], folder: Path) -> Written:
    """Write ONNX files of standard operators."""
    graphs = load_graphs(sources, "onnx")
    return write_graphs(sources, graphs, folder, runtime="onnx", write=write_onnx)


def write_onnx(source: KerasBackend, path: Path, quantize: str | None = None) -> None:
    """Write one graph."""
    model = convert(source.trace("onnx"), list(source.info.inputs), source.info.name)
    path.write_bytes(model.SerializeToString())


def convert(function: Any, inputs: list[str], name: str) -> onnx.ModelProto:
    """Convert a traced function of named tensors, or refuse and name what ONNX lacks.

    Args:
        function: Its result is a dictionary.
        inputs: The names of its arguments, in the order that the file is to have.
        name: What a message calls it.
    """
    fed = [f"{each}:0" for each in inputs]
    names = dict(zip(fed, inputs, strict=True))
    given = {tensor.name: key for key, tensor in function.structured_outputs.items()}
    try:
        frozen = tf_loader.from_function(function, fed, list(given))
        with tf.Graph().as_default() as graph:
            tf.import_graph_def(frozen, name="")
            converted = tfonnx.process_tf_graph(
                graph,
                opset=OPSET,
                input_names=fed,
                output_names=list(given),
                tensors_to_rename=names | given,
                custom_op_handlers={kind: (each, []) for kind, each in _HANDLERS.items()},
                continue_on_error=True,
            )
        model = optimizer.optimize_graph(converted, catch_errors=False).make_model("")
    except Exception as error:  # The converter raises many kinds.
        raise _refusal(name, str(error)[:300]) from error
    nodes = list(_nodes(model.graph))
    # The converter leaves an operation that it does not know as it is.
    if unknown := sorted({node.op_type for node in nodes if not onnx.defs.has(node.op_type)}):
        raise _refusal(name, f"it uses {listing(unknown, 20)}, which ONNX does not have")
    for node in nodes:
        _state_padding(node)
        _unwrap_factors(node)
    return model


def _erfc(graph: Any, node: Any, name: str, arguments: list[Any]) -> None:
    """Write `Erfc`, which exact GELU uses, as one less `Erf`."""
    one = graph.make_const(f"{name}/one", np.array(1, np.float32))
    erf = graph.make_node("Erf", list(node.input))
    node.type = "Sub"
    graph.replace_inputs(node, [one.output[0], erf.output[0]])


def _floor_mod(graph: Any, node: Any, name: str, arguments: list[Any]) -> None:
    """The converter divides integers toward zero, which is wrong for a negative one."""
    if _takes_integers(graph, node):
        node.type = "Mod"
    else:
        FloorMod.version_7(graph, node)


def _floor_div(graph: Any, node: Any, name: str, arguments: list[Any]) -> None:
    """Take off an integer's remainder first, for the same reason."""
    if _takes_integers(graph, node):
        rest = graph.make_node("Mod", list(node.input))
        whole = graph.make_node("Sub", [node.input[0], rest.output[0]])
        graph.replace_inputs(node, [whole.output[0], node.input[1]])
    FloorDiv.version_6(graph, node)


def _takes_integers(graph: Any, node: Any) -> bool:
    return bool(onnx.helper.tensor_dtype_to_np_dtype(graph.get_dtype(node.input[0])).kind == "i")


_HANDLERS = {"Erfc": _erfc, "FloorMod": _floor_mod, "FloorDiv": _floor_div}


def _state_padding(node: onnx.NodeProto) -> None:
    """Give a dilated convolution its padding in numbers, since ONNX Runtime cannot work it out."""
    given = {each.name: each for each in node.attribute}
    if node.op_type != "Conv" or "auto_pad" not in given or given["auto_pad"].s != b"SAME_UPPER":
        return
    if max(given["dilations"].ints) > 1:
        reach = (np.array(given["kernel_shape"].ints) - 1) * given["dilations"].ints
        pads = np.concatenate([reach // 2, reach - reach // 2]).tolist()
        given["auto_pad"].CopyFrom(onnx.helper.make_attribute("pads", pads))


def _unwrap_factors(node: onnx.NodeProto) -> None:
    """The converter gives `Gemm` a list for a factor, if that was a constant of shape `[1, 1]`."""
    for each in node.attribute if node.op_type == "Gemm" else ():
        if len(each.floats) == 1:
            each.CopyFrom(onnx.helper.make_attribute(each.name, each.floats[0]))


def _nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from _nodes(attribute.g)


def _refusal(name: str, fault: str) -> RunError:
    return RunError(
        f"{name} cannot be converted to ONNX: {fault}. "
        "Use --format tflite or savedmodel, or write the model's `infer` with other operations."
    )
