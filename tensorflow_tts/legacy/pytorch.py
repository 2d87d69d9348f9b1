"""Reading the tensors of a PyTorch checkpoint without PyTorch.

A checkpoint is a pickle, and loading a pickle can run any code. So this module lists the pickle's
instructions and interprets only those that build dictionaries and tensors. Even a restricted
`pickle.Unpickler` can be made to exhaust memory or overflow the stack by a damaged file.
"""

import io
import math
import pickletools
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tensorflow_tts.core.decoding import read_bytes
from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.text.tables import word_list

_MAX_BYTES = 2 * 1024**3
_ZIP = b"PK\x03\x04"
_MAGIC = 0x1950A86A20F9469CFC6C
_STORAGES = {
    f"torch.{name}Storage": np.dtype(code)
    for name, code in [("Float", "<f4"), ("Half", "<f2"), ("Double", "<f8"), ("Long", "<i8")]
}
_DICT, _PARAMETER = "collections.OrderedDict", "torch._utils._rebuild_parameter"
_TENSORS = ("torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2")
_LITERALS = word_list(
    "BININT BININT1 BININT2 LONG1 BINFLOAT BINUNICODE SHORT_BINUNICODE SHORT_BINSTRING"
)
_CONSTANTS: dict[str, Callable[[], Any]] = {
    "NONE": lambda: None,
    "NEWTRUE": lambda: True,
    "NEWFALSE": lambda: False,
    "EMPTY_TUPLE": tuple,
    "EMPTY_LIST": list,
    "EMPTY_DICT": dict,
}
_READ_ERRORS = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


class _Global(NamedTuple):
    """A Python object that the file names."""

    path: str


class _Storage(NamedTuple):
    dtype: np.dtype
    key: str


class _Tensor(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _UnsafePickleError(Exception):
    """The file asks for more than plain data."""


def is_pytorch(start: bytes) -> bool:
    """Whether a file that begins with these bytes is a zip archive or a pickle."""
    return start.startswith((_ZIP, b"\x80"))


def read_tensors(path: Path, section: str) -> dict[str, np.ndarray]:
    """Return as float32 the tensors under one key of a checkpoint, or else those at its top."""
    data = read_bytes(path, _MAX_BYTES)
    try:
        root, storages = _read_zip(data) if data.startswith(_ZIP) else _read_stream(data)
        found = root.get(section, root)
        tensors = {str(name): item for name, item in found.items() if isinstance(item, _Tensor)}
        # Views of one storage could otherwise stand for any amount of memory.
        if sum(math.prod(map(int, tensor.shape)) for tensor in tensors.values()) > len(data):
            raise ValueError("its tensors are larger than the file")
        return {name: _values(tensor, storages) for name, tensor in tensors.items()}
    except _UnsafePickleError as refusal:
        raise StoredError(
            f"{path} asks for {refusal}, which a file of weights does not need, so it was not "
            "read. Give a checkpoint that holds only a state_dict."
        ) from None
    except _READ_ERRORS as error:
        raise StoredError(
            f"{path} is cut short, damaged or not a PyTorch checkpoint ({error!s:.100}). "
            "Copy or download it again."
        ) from None


def _read_zip(data: bytes) -> tuple[Any, dict[str, bytes]]:
    """Read the format of PyTorch 1.6 and later: a pickle, and a file for each storage."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > 4 * len(data):
            raise ValueError("it unpacks to far more than its size")
        members = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    if "data.pkl" not in members or members.get("byteorder", b"little") != b"little":
        raise ValueError("it has no little-endian data.pkl")
    storages = {name.removeprefix("data/"): content for name, content in members.items()}
    return _PickleReader().read(io.BytesIO(members["data.pkl"])), storages


def _read_stream(data: bytes) -> tuple[Any, dict[str, bytes]]:
    """Read the earlier format: five pickles in a row, then each storage after its length."""
    stream, content = io.BytesIO(data), _PickleReader()
    if _PickleReader().read(stream) != _MAGIC:
        raise ValueError("it does not begin as one")
    _, machine = (_PickleReader().read(stream) for _ in range(2))
    if not machine["little_endian"]:
        raise ValueError("it is big-endian")
    root, storages = content.read(stream), {}
    for key in map(_key, _PickleReader().read(stream)):
        size = int.from_bytes(stream.read(8), "little") * content.dtypes[key].itemsize
        storages[key] = stream.read(size)
        if not size or len(storages[key]) < size:
            raise EOFError("it ends among its tensors")
    return root, storages


def _values(tensor: _Tensor, storages: dict[str, bytes]) -> np.ndarray:
    dtype, key = tensor.storage
    strides = [int(stride) * dtype.itemsize for stride in tensor.strides]
    if min([tensor.offset, *strides, *tensor.shape]) < 0:
        raise ValueError("a tensor has a negative size")
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, strides, strict=True))
    if (int(tensor.offset) + 1) * dtype.itemsize + last > len(storages[key]):
        raise ValueError("a tensor reaches outside its storage")
    view = np.ndarray(tensor.shape, dtype, storages[key], tensor.offset * dtype.itemsize, strides)
    return view.astype(np.float32)


def _key(value: Any) -> Any:
    if not isinstance(value, str | int):
        raise TypeError("a key is neither text nor a number")
    return value


class _PickleReader:
    """Builds the plain data that one pickle describes, and notes the type of each storage."""

    def __init__(self) -> None:
        self.dtypes: dict[str, np.dtype] = {}
        self._stack: list[Any] = []
        self._marks: list[int] = []
        self._memo: dict[int, Any] = {}

    def read(self, stream: io.BytesIO) -> Any:
        for opcode, argument, _ in pickletools.genops(stream):
            self._step(opcode.name, argument)
        return self._stack.pop()

    def _take(self, count: int | None = None) -> list[Any]:
        """Remove the last `count` values, or else those since the last mark."""
        start = self._marks.pop() if count is None else len(self._stack) - count
        taken, self._stack[start:] = self._stack[start:], []
        return taken

    def _step(self, instruction: str, argument: Any) -> None:
        stack = self._stack
        match instruction:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case _ if instruction in _LITERALS:
                stack.append(argument)
            case _ if instruction in _CONSTANTS:
                stack.append(_CONSTANTS[instruction]())
            case "MARK":
                self._marks.append(len(stack))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                self._memo[len(self._memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(self._memo[argument])
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(self._take(int(instruction[5]) if instruction[5:] else None)))
            case "APPEND" | "APPENDS":
                items = self._take(1 if instruction == "APPEND" else None)
                stack[-1].extend(items)
            case "SETITEM" | "SETITEMS":
                items = self._take(2 if instruction == "SETITEM" else None)
                stack[-1].update(zip(map(_key, items[::2]), items[1::2], strict=True))
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(_name(".".join(argument.split(" ") if argument else self._take(2))))
            case "REDUCE":
                stack.append(_reduce(*self._take(2)))
            case "BINPERSID":
                _, kind, key, *_ = stack.pop()
                dtype = self.dtypes[_key(key)] = _STORAGES[kind.path]
                stack.append(_Storage(dtype, key))
            case "BUILD":
                stack.pop()  # A state_dict's notes on versions.
            case _:
                raise _UnsafePickleError(f"the pickle instruction {instruction}")


def _name(path: str) -> _Global:
    if path not in (_DICT, _PARAMETER, *_TENSORS, *_STORAGES):
        raise _UnsafePickleError(f"the Python object {path!r:.80}")
    return _Global(path)


def _reduce(name: _Global, arguments: tuple[Any, ...]) -> Any:
    """Return plain data in place of what calling `name` would have made."""
    if name.path in _TENSORS:
        return _Tensor(*arguments[:4])
    if name.path == _PARAMETER:
        return arguments[0]
    return {_key(key): value for pairs in arguments for key, value in pairs}
