"""Kokoro's weights: finding them in its ONNX graph, and putting them in our layout."""

from collections.abc import Iterator

import numpy as np

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.importers.onnx_file import Arrays, OnnxGraph

_ALBERT = "encoder.bert.encoder.albert_layer_groups.0.albert_layers.0"
_PREDICTOR, _DECODER = "encoder.predictor", "decoder.decoder"
_GENERATOR = f"{_DECODER}.generator"
# Our gates are input, forget, candidate, output. ONNX has input, output, forget, candidate.
_GATES = [0, 2, 3, 1]

Named = Iterator[tuple[str, np.ndarray]]


def convert_weights(graph: OnnxGraph, pitch_unit: float, energy_unit: float) -> Arrays:
    """Return the file's weights by our names, for networks that see curves in these units."""
    try:
        finder = _Finder(graph)
        parts = _text(finder), _albert(finder), _predictor(finder), _decoder(finder)
        values = {name: value for part in (*parts, _generator(finder)) for name, value in part}
    except (LookupError, ValueError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else "a weight has another shape"
        raise not_kokoro(graph, fault) from None
    if unused := [name for name in finder.learned if name not in finder.used]:
        raise not_kokoro(graph, f"it also has {listing(unused, 3)}")
    for curve, unit in (("pitch", pitch_unit), ("energy", energy_unit)):
        for name in ("kernel", "bias"):
            values[f"predictor/{curve}/head/{name}"] = (
                values[f"predictor/{curve}/head/{name}"] / unit
            )
        values[f"decoder/{curve}/kernel"] = values[f"decoder/{curve}/kernel"] * unit
    return values


def not_kokoro(graph: OnnxGraph, fault: str) -> StoredError:
    """Return the error for a file that has Kokoro's inputs and other content."""
    return StoredError(
        f"{graph.path} is not the float32 Kokoro-82M: {fault}. Give onnx/model.onnx of "
        "onnx-community/Kokoro-82M-v1.0-ONNX. To make it smaller, use `export --quantize`."
    )


class _Finder:
    """Looks weights up by their PyTorch names, which most kernels have lost in the file."""

    def __init__(self, graph: OnnxGraph) -> None:
        self._tensors, self.used = dict(graph.tensors), set[str]()
        self.learned = [name for name in graph.tensors if name.endswith(".bias")]
        self._nodes = {node.name: node for node in graph.nodes}
        products = {node.outputs[0]: node.inputs[1] for node in graph.nodes_of("MatMul")}
        for node in graph.nodes_of("Conv", "ConvTranspose", "Add"):
            kernels = node.inputs[1:2] if node.op != "Add" else map(products.get, node.inputs)
            kernel = next((name for name in kernels if name in graph.tensors), None)
            bias = next((name for name in node.inputs if name.endswith(".bias")), None)
            if kernel and bias:
                self._tensors[f"{bias.removesuffix('.bias')}.weight"] = graph.tensors[kernel]

    def __getitem__(self, name: str) -> np.ndarray:
        self.used.add(name)
        return self._tensors[name]

    def input_of(self, node: str, index: int) -> np.ndarray:
        """Return a weight that only its node identifies."""
        return self[self._nodes[node].inputs[index]]

    def conv(self, ours: str, theirs: str, axes: tuple[int, ...] = (2, 1, 0)) -> Named:
        """Yield a convolution, or a dense layer, whose kernel is already `[inputs, outputs]`."""
        kernel = self[f"{theirs}.weight"]
        yield f"{ours}/kernel", kernel[None] if kernel.ndim == 2 else kernel.transpose(axes)
        yield f"{ours}/bias", self[f"{theirs}.bias"]

    def norm(self, ours: str, theirs: str, names: tuple[str, str] = ("weight", "bias")) -> Named:
        yield f"{ours}/scale", self[f"{theirs}.{names[0]}"]
        yield f"{ours}/offset", self[f"{theirs}.{names[1]}"]

    def styled_norm(self, ours: str, theirs: str) -> Named:
        yield f"{ours}/kernel", self[f"{theirs}.fc.weight"].T
        yield f"{ours}/bias", self[f"{theirs}.fc.bias"]

    def lstm(self, ours: str, theirs: str) -> Named:
        inputs, recurrent, biases = (self.input_of(f"/encoder/{theirs}/LSTM", n) for n in (1, 2, 3))
        for side, direction in enumerate(("forward", "backward")):
            kernel = np.concatenate([inputs[side], recurrent[side]], 1).T
            kernel = kernel.reshape(len(kernel), 4, -1)[:, _GATES].reshape(kernel.shape)
            yield f"{ours}/{direction}/kernel", kernel
            yield f"{ours}/{direction}/bias", biases[side].reshape(2, 4, -1).sum(0)[_GATES].ravel()

    def block(self, ours: str, theirs: str, node: str | None) -> Named:
        """Yield an AdaIN block. `node` leads to its shortcut's convolution, if it has one."""
        for index in range(2):
            yield from self.styled_norm(f"{ours}/norms/{index}", f"{theirs}.norm{index + 1}")
            yield from self.conv(f"{ours}/convs/{index}", f"{theirs}.conv{index + 1}")
        if f"{theirs}.pool.bias" in self._tensors:
            yield f"{ours}/doubling/kernel", self[f"{theirs}.pool.weight"][:, 0].T
            yield f"{ours}/doubling/bias", self[f"{theirs}.pool.bias"]
        if node:
            yield f"{ours}/shortcut/kernel", self.input_of(f"{node}/conv1x1/Conv", 1).T

    def snake_block(self, ours: str, theirs: str) -> Named:
        for step in range(3):
            for number, kind in enumerate(("dilated", "plain"), 1):
                own, place = f"{ours}/{kind}/{step}", f"{number}.{step}"
                yield from self.styled_norm(f"{own}/norm", f"{theirs}.adain{place}")
                yield f"{own}/alpha", self[f"{theirs}.alpha{place}"].ravel()
                yield from self.conv(f"{own}/conv", f"{theirs}.convs{place}")


def _text(find: _Finder) -> Named:
    yield "encoder/symbols/rows", find["encoder.text_encoder.embedding.weight"]
    for index in range(3):
        layer = f"encoder.text_encoder.cnn.{index}"
        yield from find.conv(f"encoder/convs/{index}", f"{layer}.0")
        yield from find.norm(f"encoder/norms/{index}", f"{layer}.1", ("gamma", "beta"))
    yield from find.lstm("encoder/lstm", "text_encoder/lstm")


def _albert(find: _Finder) -> Named:
    words, places, kinds = (
        find[f"encoder.bert.embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    yield "albert/symbols/rows", words
    yield "albert/positions", places + kinds[0]
    yield from find.norm("albert/norm", "encoder.bert.embeddings.LayerNorm")
    yield from find.conv("albert/widen", "encoder.bert.encoder.embedding_hidden_mapping_in")
    for ours, theirs in {
        "attention/query": "attention.query",
        "attention/key": "attention.key",
        "attention/value": "attention.value",
        "attention/merge": "attention.dense",
        "expand": "ffn",
        "contract": "ffn_output",
    }.items():
        yield from find.conv(f"albert/block/{ours}", f"{_ALBERT}.{theirs}")
    yield from find.norm("albert/block/attention_norm", f"{_ALBERT}.attention.LayerNorm")
    yield from find.norm("albert/block/norm", f"{_ALBERT}.full_layer_layer_norm")
    yield from find.conv("albert/projection", "encoder.bert_encoder")


def _predictor(find: _Finder) -> Named:
    for index in range(3):
        yield from find.lstm(
            f"predictor/lstms/{index}", f"predictor/text_encoder/lstms.{2 * index}"
        )
        norm = f"{_PREDICTOR}.text_encoder.lstms.{2 * index + 1}"
        yield from find.styled_norm(f"predictor/norms/{index}", norm)
    yield from find.lstm("predictor/duration_lstm", "predictor/lstm")
    yield from find.conv("predictor/duration_head", f"{_PREDICTOR}.duration_proj.linear_layer")
    yield from find.lstm("predictor/frame_lstm", "shared")
    for ours, theirs in (("predictor/pitch", "F0"), ("predictor/energy", "N")):
        for index in range(3):
            node = f"/encoder/{theirs}.1" if index == 1 else None
            yield from find.block(f"{ours}/blocks/{index}", f"{_PREDICTOR}.{theirs}.{index}", node)
        yield from find.conv(f"{ours}/head", f"{_PREDICTOR}.{theirs}_proj")


def _decoder(find: _Finder) -> Named:
    for ours, theirs in (("pitch", "F0_conv"), ("energy", "N_conv"), ("text", "asr_res.0")):
        yield from find.conv(f"decoder/{ours}", f"{_DECODER}.{theirs}")
    blocks = {"first": "encode"} | {f"blocks/{index}": f"decode.{index}" for index in range(4)}
    for ours, theirs in blocks.items():
        yield from find.block(
            f"decoder/{ours}", f"{_DECODER}.{theirs}", f"/decoder/decoder/{theirs}"
        )


def _generator(find: _Finder) -> Named:
    yield "source/mix", find[f"{_GENERATOR}.m_source.l_linear.weight"]
    yield "source/bias", find[f"{_GENERATOR}.m_source.l_linear.bias"]
    for index in range(2):
        ours = f"generator/stages/{index}"
        yield from find.conv(f"{ours}/upsample", f"{_GENERATOR}.ups.{index}", (2, 0, 1))
        yield from find.conv(f"{ours}/source", f"{_GENERATOR}.noise_convs.{index}")
        yield from find.snake_block(f"{ours}/source_block", f"{_GENERATOR}.noise_res.{index}")
        for block in range(3):
            theirs = f"{_GENERATOR}.resblocks.{3 * index + block}"
            yield from find.snake_block(f"{ours}/blocks/{block}", theirs)
    yield from find.conv("generator/head", f"{_GENERATOR}.conv_post")
