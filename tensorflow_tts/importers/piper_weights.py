"""The sizes and the weights of the VITS in a Piper file, under our names."""

import itertools
from typing import Any

import numpy as np

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.importers.onnx_file import Node, OnnxGraph

_SPLINE_PARAMETERS = 29
# A dilation costs a file nothing, but sets how much padding is allocated.
_MAX_DILATION = 256
_MAX_DURATION_LAYERS = 5
# An exporter's own constants are no larger than this.
_MAX_CONSTANT = 16
_MODULES = ("enc_p.", "dp.", "flow.", "dec.", "emb_g.")


class PiperWeights:
    """Reads a file part by part. Every shape is checked before any model is built.

    Attributes:
        settings: The `model` section of a VITS, as plain data.
        values: Its weights by our names.
    """

    def __init__(self, graph: OnnxGraph) -> None:
        self._graph, self._used = graph, set[str]()
        self._nodes: dict[str, Node] = {}
        self._names = {name: name for name in graph.tensors}
        self._find_renamed()
        self.values: dict[str, np.ndarray] = {}

        self.symbols, self._width = self._shape("enc_p.emb.weight", 2)
        self._latent = self._shape("dec.conv_pre.weight", 3)[1]
        self.speakers, self._speaker = 0, 0
        if "sid" in graph.inputs:
            self.speakers, self._speaker = self._shape("emb_g.weight", 2)
            self.values["speakers/rows"] = self._take("emb_g.weight", self.speakers, self._speaker)
        self.settings: dict[str, Any] = {
            "encoder": self._encoder(),
            "durations": self._durations(),
            "flow": self._flow(),
            "decoder": self._decoder(),
            "posterior": None,
            "latent_channels": self._latent,
            "speaker_channels": self._speaker or self._width,
        }
        self._refuse_leftovers()
        if sum(value.nbytes for value in self.values.values()) > 2 * graph.path.stat().st_size:
            raise self._error("many of its layers share one weight")

    def _find_renamed(self) -> None:
        """Name the tensors that the exporter computed, by the nodes that take them."""
        tensors = self._graph.tensors
        for node in self._graph.nodes_of("Conv", "ConvTranspose"):
            if len(node.inputs) > 1 and node.inputs[1] in tensors:
                layer = node.inputs[2].removesuffix(".bias") if node.inputs[2:] else "dec.conv_post"
                self._nodes[layer], self._names[f"{layer}.weight"] = node, node.inputs[1]
        tables = {"input": "enc_p.emb.weight", "sid": "emb_g.weight"}
        for node in self._graph.nodes_of("Gather"):
            if len(node.inputs) == 2 and node.inputs[0] in tensors and node.inputs[1] in tables:
                self._names[tables[node.inputs[1]]] = node.inputs[0]
        for node in self._graph.nodes_of("Exp"):
            if node.inputs and node.inputs[0] in tensors:
                self._names["-dp.flows.0.logs"] = node.inputs[0]

    def _encoder(self) -> dict[str, Any]:
        width, name = self._width, "enc_p.encoder"
        rows = self._take("enc_p.emb.weight", self.symbols, width)
        self.values["symbols/rows"] = rows * np.float32(width**0.5)
        _, span, head = self._shape(f"{name}.attn_layers.0.emb_rel_k", 3)
        inner, _, kernel = self._shape(f"{name}.ffn_layers.0.conv_1.weight", 3)
        layers = self._count(name + ".attn_layers.{}.conv_q.bias")
        for index in range(layers):
            ours, attention = f"encoder/blocks/{index}", f"{name}.attn_layers.{index}"
            for part, letter in (("query", "q"), ("key", "k"), ("value", "v"), ("merge", "o")):
                self._conv(f"{ours}/attention/{part}", f"{attention}.conv_{letter}", width, width)
            keys, values = (self._take(f"{attention}.emb_rel_{x}", 1, span, head) for x in "kv")
            self.values[f"{ours}/attention/positions/keys"] = keys[0].T
            self.values[f"{ours}/attention/positions/values"] = values[0]
            self._norm(f"{ours}/attention_norm", f"{name}.norm_layers_1.{index}", width)
            self._conv(f"{ours}/expand", f"{name}.ffn_layers.{index}.conv_1", width, inner, kernel)
            self._conv(
                f"{ours}/contract", f"{name}.ffn_layers.{index}.conv_2", inner, width, kernel
            )
            self._norm(f"{ours}/norm", f"{name}.norm_layers_2.{index}", width)
        self._conv("prior_head", "enc_p.proj", width, 2 * self._latent)
        return {
            "layers": layers,
            "channels": width,
            "inner_channels": inner,
            "kernel": kernel,
            "heads": width // head,
            "head_channels": head,
            "window": span // 2,
        }

    def _durations(self) -> dict[str, Any]:
        width, _, kernel = self._shape("dp.convs.convs_sep.0.weight", 3)
        layers = self._count("dp.convs.convs_sep.{}.bias")
        if layers > _MAX_DURATION_LAYERS or kernel ** (layers - 1) > _MAX_DILATION:
            raise self._error("its duration predictor is deeper or wider than Piper's")

        def network(ours: str, theirs: str, inputs: int, outputs: int) -> None:
            self._conv(f"{ours}/first", f"{theirs}.pre", inputs, width)
            for index in range(layers):
                block, stack = f"{ours}/blocks/{index}", f"{theirs}.convs"
                self._conv(f"{block}/mix", f"{stack}.convs_sep.{index}", 1, width, kernel)
                self._norm(f"{block}/mix_norm", f"{stack}.norms_1.{index}", width)
                self._conv(f"{block}/dense", f"{stack}.convs_1x1.{index}", width, width)
                self._norm(f"{block}/dense_norm", f"{stack}.norms_2.{index}", width)
            self._conv(f"{ours}/head", f"{theirs}.proj", width, outputs)

        network("duration_predictor/context", "dp", self._width, width)
        self._speaker_conv("duration_predictor/speaker", "dp.cond", width)
        # The even flows are swaps, and synthesis skips the first spline.
        splines = self._count("dp.flows.{}.pre.bias", first=3, step=2)
        for index in range(splines):
            ours = f"duration_predictor/couplings/{index}/network"
            network(ours, f"dp.flows.{3 + 2 * index}", 1, _SPLINE_PARAMETERS)
        sign, name = (-1, "-") if "-dp.flows.0.logs" in self._names else (1, "")
        logs, shift = self._take(f"{name}dp.flows.0.logs", 2, 1), self._take("dp.flows.0.m", 2, 1)
        self.values["duration_predictor/affine/log_scale"] = sign * logs[:, 0]
        self.values["duration_predictor/affine/shift"] = shift[:, 0]
        return {"splines": splines, "layers": layers, "channels": width, "kernel": kernel}

    def _flow(self) -> dict[str, Any]:
        _, width, kernel = self._shape("flow.flows.0.enc.in_layers.0.weight", 3)
        blocks, half = self._count("flow.flows.{}.pre.bias", step=2), self._latent // 2
        layers = self._count("flow.flows.0.enc.in_layers.{}.bias")
        for block in range(blocks):
            ours, theirs = f"flow/couplings/{block}", f"flow.flows.{2 * block}"
            self._conv(f"{ours}/first", f"{theirs}.pre", half, width)
            self._speaker_conv(f"{ours}/speaker", f"{theirs}.enc.cond_layer", 2 * width * layers)
            for n in range(layers):
                merged = width if n == layers - 1 else 2 * width
                gate = f"{theirs}.enc.in_layers.{n}"
                self._conv(f"{ours}/gates/{n}", gate, width, 2 * width, kernel)
                self._conv(f"{ours}/merges/{n}", f"{theirs}.enc.res_skip_layers.{n}", width, merged)
            self._conv(f"{ours}/head", f"{theirs}.post", width, half)
        return {"blocks": blocks, "layers": layers, "channels": width, "kernel": kernel}

    def _decoder(self) -> dict[str, Any]:
        width, _, kernel = self._shape("dec.conv_pre.weight", 3)
        self._conv("decoder/first", "dec.conv_pre", self._latent, width, kernel)
        self._speaker_conv("decoder/speaker", "dec.cond", width)
        paired = "dec.resblocks.0.convs1.0.bias" in self._names
        kinds = {"dilated": "convs1", "plain": "convs2"} if paired else {"dilated": "convs"}
        first = "dec.resblocks.{}." + kinds["dilated"]
        ups = [f"dec.ups.{index}" for index in range(self._count("dec.ups.{}.bias"))]
        blocks = [
            first.format(n) for n in range(max(self._count(first + ".0.bias") // len(ups), 1))
        ]
        widths = [self._shape(f"{up}.weight", 3)[2] for up in ups]
        taps = [self._shape(f"{block}.0.weight", 3)[2] for block in blocks]
        dilations = [
            [
                self._step(f"{block}.{n}", "dilations")
                for n in range(self._count(block + ".{}.bias"))
            ]
            for block in blocks
        ]
        for stage, up in enumerate(ups):
            ours, inputs, outputs = f"decoder/stages/{stage}", width >> stage, width >> (stage + 1)
            stored = self._take(f"{up}.weight", inputs, outputs, widths[stage])
            self.values[f"{ours}/upsample/kernel"] = stored.transpose(2, 0, 1)
            self.values[f"{ours}/upsample/bias"] = self._take(f"{up}.bias", outputs)
            for (block, steps), kind in itertools.product(enumerate(dilations), kinds):
                theirs = f"dec.resblocks.{stage * len(blocks) + block}.{kinds[kind]}"
                for n in range(len(steps)):
                    name = f"{ours}/blocks/{block}/{kind}/{n}"
                    self._conv(name, f"{theirs}.{n}", outputs, outputs, taps[block])
        last = self._take("dec.conv_post.weight", 1, width >> len(ups), kernel)
        self.values["decoder/last/kernel"] = last.T
        return {
            "channels": width,
            "kernel": kernel,
            "scales": [self._step(up, "strides") for up in ups],
            "upsample_kernels": widths,
            "block_type": 1 if paired else 2,
            "block_kernels": taps,
            "block_dilations": dilations,
        }

    def _conv(self, ours: str, theirs: str, inputs: int, outputs: int, width: int = 1) -> None:
        self.values[f"{ours}/kernel"] = self._take(f"{theirs}.weight", outputs, inputs, width).T
        self.values[f"{ours}/bias"] = self._take(f"{theirs}.bias", outputs)

    def _speaker_conv(self, ours: str, theirs: str, outputs: int) -> None:
        if self._speaker:
            self._conv(ours, theirs, self._speaker, outputs)

    def _norm(self, ours: str, theirs: str, width: int) -> None:
        self.values[f"{ours}/scale"] = self._take(f"{theirs}.gamma", width)
        self.values[f"{ours}/offset"] = self._take(f"{theirs}.beta", width)

    def _count(self, pattern: str, first: int = 0, step: int = 1) -> int:
        """Count the numbered layers. There must be one, so a lack of any is reported later."""
        numbers = itertools.count(first, step)
        found = itertools.takewhile(lambda n: pattern.format(n) in self._names, numbers)
        return max(len(list(found)), 1)

    def _step(self, layer: str, attribute: str) -> int:
        if layer not in self._nodes:
            raise self._error(f"no convolution uses {layer}.bias")
        (step, *_) = self._nodes[layer].attributes.get(attribute) or (1,)
        if not 0 < step <= _MAX_DILATION:
            raise self._error(f"{layer} has {attribute} of {step}, not 1 to {_MAX_DILATION}")
        return step

    def _find(self, name: str) -> np.ndarray:
        if name not in self._names:
            raise self._error(f"{name} is missing")
        return self._graph.tensors[self._names[name]]

    def _shape(self, name: str, rank: int) -> tuple[int, ...]:
        tensor = self._find(name)
        if tensor.ndim != rank or not tensor.size:
            raise self._error(f"{name} has the shape {tensor.shape}")
        return tensor.shape

    def _take(self, name: str, *shape: int) -> np.ndarray:
        tensor = self._find(name)
        if tensor.shape != shape:
            raise self._error(f"{name} has the shape {tensor.shape}, not {shape}")
        if tensor.dtype != np.float32:
            raise self._error(f"{name} is stored as {tensor.dtype}, not float32")
        self._used.add(self._names[name])
        return tensor

    def _refuse_leftovers(self) -> None:
        if left := [
            name
            for name, tensor in self._graph.tensors.items()
            if name not in self._used and (name.startswith(_MODULES) or tensor.size > _MAX_CONSTANT)
        ]:
            raise self._error(f"nothing in VITS takes {listing(left)}")

    def _error(self, fault: str) -> StoredError:
        return StoredError(
            f"{self._graph.path} is not a Piper voice as Piper exports them: {fault}. "
            "Give the original file, not one that was quantised or optimised."
        )
