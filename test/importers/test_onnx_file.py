"""ONNX files that are damaged or hostile."""

import sys

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tensorflow_tts import InputError
from tensorflow_tts.importers import onnx_file
from tensorflow_tts.legacy import import_model


def write_graph(path, nodes, tensors=()):
    graph = helper.make_graph(nodes, "graph", [], [onnx.ValueInfoProto(name="out")], tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8)
    path.write_bytes(model.SerializeToString())
    return path


def test_external_data_is_never_followed_even_from_an_attribute(tmp_path):
    (tmp_path / "secret").write_bytes(b"1234")
    tensor = TensorProto(data_type=TensorProto.FLOAT, dims=[1], data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="secret")
    node = helper.make_node("Constant", [], ["out"], value=tensor)
    with pytest.raises(InputError, match="keeps weights in other files"):
        import_model(write_graph(tmp_path / "a.onnx", [node]), tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"<html>Not found</html>", "is damaged"), (None, "not those of a Piper voice or of Kokoro")],
)
def test_another_kind_of_file_is_named_as_such(tmp_path, content, message):
    path = write_graph(tmp_path / "a.onnx", [helper.make_node("Relu", ["x"], ["out"])])
    path.write_bytes(content or path.read_bytes())
    with pytest.raises(InputError, match=message):
        import_model(path, tmp_path / "model")


def test_a_file_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_file, "MAX_BYTES", 9)
    (tmp_path / "a.onnx").write_bytes(bytes(10))
    with pytest.raises(InputError, match="is larger than"):
        onnx_file.read_onnx(tmp_path / "a.onnx")


def test_one_tensor_under_many_names_is_refused(tmp_path):
    names = [helper.make_node("Identity", ["w"], [f"copy{n}"]) for n in range(99)]
    tensor = numpy_helper.from_array(np.zeros(10_000, np.float32), "w")
    with pytest.raises(InputError, match="repeat each other"):
        onnx_file.read_onnx(write_graph(tmp_path / "a.onnx", names, [tensor]))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory")
def test_a_graph_cannot_take_more_memory_than_its_size_warrants(tmp_path):
    shape = numpy_helper.from_array(np.int64([3 * 2**28]), "shape")
    nodes = [
        helper.make_node("ConstantOfShape", ["shape"], ["three gigabytes"]),
        helper.make_node("ReduceSum", ["three gigabytes"], ["out"]),
    ]
    with pytest.raises(InputError, match=r"alloc|memory"):
        onnx_file.run_onnx(write_graph(tmp_path / "a.onnx", nodes, [shape]), [{}])
