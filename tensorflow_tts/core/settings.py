"""Typed settings: plain data in, frozen dataclasses out, and unknown keys refused."""

import contextlib
import dataclasses
import functools
import math
import numbers
import os
from collections.abc import Callable, Mapping, Sequence, Set
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import cattrs
from cattrs.cols import is_any_set, is_mapping, is_sequence, list_structure_factory
from cattrs.gen import (
    make_dict_structure_fn,
    make_hetero_tuple_structure_fn,
    make_mapping_structure_fn,
)

from tensorflow_tts.core.errors import SettingsError, suggest

T = TypeVar("T")
_Hook = Callable[[Any, Any], Any]

_SECTION, _LIST = "a section of keys and values", "a list in square brackets"
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def from_dict(cls: type[T], data: Any, where: str, prefix: str = "") -> T:
    """Build a settings dataclass from nested plain data.

    Args:
        cls: A dataclass, or any other type that a setting may have.
        data: What was read from YAML or JSON.
        where: The source of the data, for messages.
        prefix: The dotted key under which the data stands in its source.
    """
    try:
        return _CONVERTER.structure(data, cls)
    except (cattrs.BaseValidationError, cattrs.StructureHandlerNotFoundError, _HookError) as error:
        raise SettingsError(f"{where}: {_explain(error, prefix)}") from None


def to_dict(value: Any) -> Any:
    """Turn settings into the plain data that `from_dict` reads."""
    if dataclasses.is_dataclass(value):
        return {f.name: to_dict(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {to_dict(key): to_dict(item) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted(map(to_dict, value), key=str)
    if isinstance(value, tuple | list):
        return [to_dict(item) for item in value]
    if isinstance(value, Enum):
        return to_dict(value.value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Apply `changes` to `base`, section by section. A key such as `a.b` names a nested one."""
    merged = dict(base)
    for dotted, value in changes.items():
        key, _, rest = str(dotted).partition(".")
        if rest:
            value = {rest: value}
        if isinstance(value, Mapping):
            section = merged.get(key)
            value = merge(section if isinstance(section, Mapping) else {}, value)
        merged[key] = value
    return merged


def differences(old: Any, new: Any, prefix: str = "") -> dict[str, tuple[Any, Any]]:
    """Return the old and new value of each dotted key at which two settings differ."""
    old, new = to_dict(old), to_dict(new)
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return {} if old == new else {prefix: (old, new)}
    found: dict[str, tuple[Any, Any]] = {}
    for key in {**old, **new}:
        found |= differences(old.get(key), new.get(key), _join(prefix, key))
    return found


def require(condition: bool, message: str) -> None:
    """Refuse a setting from a dataclass's `__post_init__`."""
    if not condition:
        raise SettingsError(message)


def require_positive(settings: object, *names: str, or_zero: bool = False) -> None:
    """Refuse fields, or items of tuple fields, that are not above zero. None passes."""
    for name in names:
        value = getattr(settings, name)
        for item in value if isinstance(value, tuple) else (value,):
            if item is not None and (item < 0 or (item == 0 and not or_zero)):
                bound = "zero or more" if or_zero else "above zero"
                raise SettingsError(f"{name} must be {bound}, not {item}.")


def require_fraction(settings: object, *names: str) -> None:
    """Refuse fields outside [0, 1)."""
    for name in names:
        value = getattr(settings, name)
        require(0 <= value < 1, f"{name} must be at least 0 and below 1, not {value}.")


def _join(prefix: str, key: object) -> str:
    return f"{prefix}.{key}" if prefix else str(key)


class _HookError(Exception):
    """A hook's error. Its argument turns the dotted key, which no hook knows, into a message."""


def _mismatch(expected: str, value: Any) -> _HookError:
    return _HookError(lambda key: f"{key or 'the file'} must be {expected}, not {value!r:.60}.")


def _explain(error: BaseException, key: str) -> str:
    """Describe the first fault in a tree of errors from cattrs."""
    if isinstance(error, _HookError):
        return error.args[0](key)
    if not isinstance(error, cattrs.ClassValidationError | cattrs.IterableValidationError):
        return f"in {key}, {error}" if key else str(error)
    located, others = error.group_exceptions()
    if not located:
        return _explain(others[0], key)
    cause, note = located[0]
    step = note.name if isinstance(note, cattrs.AttributeValidationNote) else note.index
    key = _join(key, step) if isinstance(step, str) else f"{key}[{step}]"
    return f"{key} is missing. Add it." if isinstance(cause, KeyError) else _explain(cause, key)


def _structure_scalar(value: Any, kind: Any) -> Any:
    """Convert without losing anything. By itself, cattrs would take 2.5 for 2 and "no" for true."""
    if issubclass(kind, Enum):
        return _structure_choice(value, kind)
    if isinstance(value := to_dict(value), str | numbers.Real):
        text = str(value)
        truth = _BOOLEANS.get(text.lower())
        if issubclass(kind, str | Path):
            return kind(text.lower() if isinstance(value, bool) else text)
        if kind is bool and truth is not None:
            return truth
        if kind is not bool and truth is None:
            with contextlib.suppress(ValueError, OverflowError):
                return kind(int(text, 0))
            with contextlib.suppress(ValueError, OverflowError):
                number = float(value)
                if math.isfinite(number) and (kind is float or number.is_integer()):
                    return kind(number)
    raise _mismatch(_describe(kind), value)


def _structure_choice(value: Any, kind: Any) -> Any:
    choices = {str(to_dict(choice)): choice for choice in get_args(kind) or kind}
    if (name := str(to_dict(value))) in choices:
        return choices[name]
    raise _HookError(lambda key: f"{key} cannot be {value!r:.60}. {suggest(name, choices)}")


def _structure_union(value: Any, kind: Any) -> Any:
    """Try the value's own type first, and text last, since any scalar can be text."""
    members = [member for member in get_args(kind) if member is not NoneType]
    if value is None and NoneType in get_args(kind):
        return None
    if len(members) == 1:
        return _CONVERTER.structure(value, members[0])
    own = float if isinstance(value, float) else type(value)
    for member in sorted(members, key=lambda member: (member is not own, member is str)):
        with contextlib.suppress(cattrs.BaseValidationError, _HookError):
            return _CONVERTER.structure(value, member)
    raise _mismatch(" or ".join(dict.fromkeys(map(_describe, members))), value)


def _describe(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(map(repr, get_args(kind)))
    if dataclasses.is_dataclass(kind) or is_mapping(kind):
        return _SECTION
    return _LIST if _is_list(kind) else _KINDS.get(kind, f"a {kind.__name__}")


def _is_list(kind: Any) -> bool:
    return get_origin(kind) is tuple or is_sequence(kind) or is_any_set(kind)


def _container_hook(kind: Any) -> _Hook:
    """Wrap the hook of cattrs, which would also take text for a list of its characters."""
    container, members = get_origin(kind) or kind, get_args(kind)
    container = {Sequence: tuple, Set: frozenset, Mapping: dict}.get(container, container)
    is_fixed = get_origin(kind) is tuple and ... not in members
    factory: Any = make_hetero_tuple_structure_fn if is_fixed else list_structure_factory
    structure: Any = (factory if _is_list(kind) else make_mapping_structure_fn)(kind, _CONVERTER)

    def hook(value: Any, _: Any) -> Any:
        if not isinstance(value, list | tuple | Set if _is_list(kind) else Mapping):
            raise _mismatch(_describe(kind), value)
        if is_fixed and len(value) != len(members):
            raise _mismatch(f"a list of {len(members)} values", value)
        return container(structure(value, kind))

    return hook


def _section_hook(cls: Any) -> _Hook:
    structure = make_dict_structure_fn(cls, _CONVERTER)
    defaults = {field.name: field.default for field in dataclasses.fields(cls)}

    def hook(data: Any, _: Any) -> Any:
        if not isinstance(data, Mapping | None):
            raise _mismatch(_SECTION, data)
        values = dict(data or {})
        for name, value in values.items():
            if name not in defaults:
                raise _HookError(functools.partial(_unknown_key, cls, str(name)))
            # A section that is given in part keeps the rest of its own default.
            if dataclasses.is_dataclass(defaults[name]) and isinstance(value, Mapping):
                values[name] = {**to_dict(defaults[name]), **value}
        return structure(values, cls)

    return hook


def _unknown_key(cls: Any, key: str, prefix: str) -> str:
    """Suggest the nearest key, or the same key one level down if it only lacks its section."""
    hints = get_type_hints(cls)
    names = [field.name for field in dataclasses.fields(cls)]
    nested = [f"{n}.{key}" for n in names if key in getattr(hints[n], "__dataclass_fields__", ())]
    hint = suggest(_join(prefix, key), [_join(prefix, name) for name in nested or names])
    return f"unknown setting {_join(prefix, key)!r}. {hint}"


_CONVERTER = cattrs.Converter()
for _kind in (*_KINDS, Path, Enum):
    _CONVERTER.register_structure_hook(_kind, _structure_scalar)
_CONVERTER.register_structure_hook_func(lambda t: get_origin(t) is Literal, _structure_choice)
_CONVERTER.register_structure_hook_func(
    lambda t: get_origin(t) in (Union, UnionType), _structure_union
)
_CONVERTER.register_structure_hook_factory(lambda t: _is_list(t) or is_mapping(t), _container_hook)
_CONVERTER.register_structure_hook_factory(dataclasses.is_dataclass, _section_hook)
