"""Reading and running an ONNX file that nobody vouches for.

A few bytes of protobuf can ask for any amount of memory, and a graph can loop for ever. So both
parsing and running happen in a process of their own, with a limit on its memory and its time.
"""

import concurrent.futures
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import loky
import numpy as np

from tensorflow_tts.core.errors import InputError, StoredError

MAX_BYTES = 2**30
MAX_NODES = 50_000
MAX_SECONDS = 120
# The process may take this much memory, and a multiple of the file's size on top.
_BASE_MEMORY, _MEMORY_PER_BYTE = 2**31, 8

Arrays = dict[str, np.ndarray]
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Node:
    """One operation. Of its attributes, only the integers and lists of them are kept."""

    op: str
    name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attributes: dict[str, tuple[int, ...]]


@dataclass(frozen=True)
class OnnxGraph:
    """The content of an ONNX file.

    Attributes:
        inputs: The names of the graph's inputs.
        tensors: Its initializers. The exporter stores equal tensors once, and gives the others
            their names through `Identity` nodes. Those names are here too.
    """

    path: Path
    inputs: tuple[str, ...]
    nodes: tuple[Node, ...]
    tensors: Arrays

    def nodes_of(self, *ops: str) -> Iterator[Node]:
        """Yield the nodes of some kinds, in the order of the file."""
        return (node for node in self.nodes if node.op in ops)


def read_onnx(path: Path) -> OnnxGraph:
    """Read a file's nodes and weights. No other file is ever opened on its behalf."""
    if missing := [name for name in ("onnx", "onnxruntime") if find_spec(name) is None]:
        raise InputError(
            f'Importing {path} needs {missing[0]}. Run `pip install "tensorflow-tts[pretrained]"`.'
        )
    if not path.is_file():
        raise StoredError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise StoredError(
            f"{path} is larger than {MAX_BYTES >> 20} MB, which no voice that we import is."
        )
    return _bounded(_parse, path)


def run_onnx(
    path: Path, feeds: Sequence[Mapping[str, np.ndarray]], inner: Sequence[str] = ()
) -> list[Arrays]:
    """Run a file on each set of inputs. Return its outputs, and the `inner` tensors, by name."""
    return _bounded(_run, path, feeds, inner)


def _bounded(function: Callable[..., _Result], path: Path, *args: Any) -> _Result:
    memory = _BASE_MEMORY + _MEMORY_PER_BYTE * path.stat().st_size
    # Each thread of a BLAS library reserves memory, which would count against the limit.
    pool = loky.ProcessPoolExecutor(
        1, initializer=_limit_memory, initargs=(memory,), env={"OPENBLAS_NUM_THREADS": "1"}
    )
    try:
        return pool.submit(function, path, *args).result(MAX_SECONDS)
    except InputError:
        raise
    except concurrent.futures.TimeoutError:
        reason = f"it takes more than {MAX_SECONDS} seconds"
    except (MemoryError, loky.BrokenProcessPool):
        reason = f"it needs more than {memory >> 20} MB of memory"
    except Exception as error:  # The errors of protobuf and ONNX Runtime share no other base.
        reason = f"{str(error).strip():.500}"
    finally:
        pool.shutdown(kill_workers=True)
    raise StoredError(f"{path} is damaged, or is not an ONNX voice: {reason}. Download it again.")


def _limit_memory(size: int) -> None:
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        size = size if hard == resource.RLIM_INFINITY else min(size, hard)
        resource.setrlimit(resource.RLIMIT_DATA, (size, hard))


def _load(path: Path) -> Any:
    import onnx

    # From bytes, since `onnx.load` would choose a format by the name and follow external data.
    model = onnx.ModelProto.FromString(path.read_bytes())
    if not 0 < len(model.graph.node) + len(model.graph.initializer) <= MAX_NODES:
        raise ValueError(f"a voice has between 1 and {MAX_NODES} nodes and tensors")
    if any(tensor.external_data or tensor.data_location for tensor in _tensors_in(model)):
        raise StoredError(
            f"{path} keeps weights in other files, which are never read. "
            "Give an ONNX file that holds all of its weights."
        )
    return model


def _tensors_in(message: Any) -> Iterator[Any]:
    """Yield every tensor below a protobuf message: in attributes, subgraphs and functions too."""
    if message.DESCRIPTOR.name == "TensorProto":
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for item in [value] if hasattr(value, "ListFields") else value:
                yield from _tensors_in(item)


def _parse(path: Path) -> OnnxGraph:
    from onnx import AttributeProto, numpy_helper

    graph, nodes = _load(path).graph, []
    tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in tensors:
            tensors[node.output[0]] = tensors[node.input[0]]
            continue
        attributes = {
            each.name: (each.i,) if each.type == AttributeProto.INT else tuple(each.ints)
            for each in node.attribute
            if each.type in (AttributeProto.INT, AttributeProto.INTS)
        }
        nodes.append(
            Node(node.op_type, node.name, tuple(node.input), tuple(node.output), attributes)
        )
    # One large tensor under many names would become a model far larger than the file.
    if sum(tensor.nbytes for tensor in tensors.values()) > 2 * path.stat().st_size + 2**20:
        raise ValueError("its weights repeat each other")
    inputs = tuple(each.name for each in graph.input if each.name not in tensors)
    return OnnxGraph(path, inputs, tuple(nodes), tensors)


def _run(
    path: Path, feeds: Sequence[Mapping[str, np.ndarray]], inner: Sequence[str]
) -> list[Arrays]:
    import onnx
    import onnxruntime

    model, options = _load(path), onnxruntime.SessionOptions()
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in inner)
    options.log_severity_level, options.intra_op_num_threads = 4, min(loky.cpu_count(), 4)
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    names = [output.name for output in session.get_outputs()]
    results = [dict(zip(names, session.run(None, dict(feed)), strict=True)) for feed in feeds]
    if sum(value.nbytes for result in results for value in result.values()) > MAX_BYTES // 4:
        raise ValueError("its output is far too long")
    return results
