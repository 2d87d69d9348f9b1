"""Typed settings: plain data in, frozen dataclasses out, and unknown keys refused."""

import contextlib
import dataclasses
import math
import numbers
import types
import typing
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from tensorflow_tts.core.errors import SettingsError, suggest

T = TypeVar("T")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def from_dict(cls: type[T], data: Any, where: str, prefix: str = "") -> T:
    """Build a settings dataclass from nested plain data.

    Args:
        cls: A dataclass whose fields are scalars, literals, tuples, dicts or other dataclasses.
        data: What was read from YAML or JSON.
        where: The source of the data, for messages.
        prefix: The dotted key under which the data stands in its source.
    """
    try:
        return typing.cast(T, _convert(cls, data, prefix))
    except SettingsError as error:
        raise SettingsError(f"{where}: {error}") from None


def to_dict(value: Any) -> Any:
    """Turn settings into the plain data that `from_dict` reads."""
    if dataclasses.is_dataclass(value):
        return {f.name: to_dict(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: to_dict(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [to_dict(item) for item in value]
    return value


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Lay `changes` over `base`, section by section. A key such as `a.b` names a nested one."""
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


def _mismatch(key: str, expected: str, value: Any) -> SettingsError:
    return SettingsError(f"{key or 'the file'} must be {expected}, not {value!r:.60}.")


def _convert(kind: Any, value: Any, key: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return value
    if dataclasses.is_dataclass(kind):
        return _convert_section(kind, value, key)
    if origin in (typing.Union, types.UnionType):
        (inner,) = (argument for argument in arguments if argument is not type(None))
        return None if value is None else _convert(inner, value, key)
    if origin is Literal:
        for choice in arguments:
            if str(value) == str(choice):
                return choice
        hint = suggest(str(value), map(str, arguments))
        raise SettingsError(f"{key} cannot be {value!r:.60}. {hint}")
    if origin is tuple:
        return _convert_tuple(arguments, value, key)
    if origin in (dict, Mapping):
        if not isinstance(value, Mapping):
            raise _mismatch(key, "a section of keys and values", value)
        return {str(k): _convert(arguments[1], v, _join(key, k)) for k, v in value.items()}
    return _convert_scalar(kind, value, key)


def _convert_tuple(kinds: tuple[Any, ...], value: Any, key: str) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        raise _mismatch(key, "a list in square brackets", value)
    if kinds[-1] is Ellipsis:
        kinds = kinds[:1] * len(value)
    if len(kinds) != len(value):
        raise _mismatch(key, f"a list of {len(kinds)} values", value)
    return tuple(_convert(kinds[i], item, f"{key}[{i}]") for i, item in enumerate(value))


def _convert_scalar(kind: type, value: Any, key: str) -> Any:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if kind in (int, float) and (is_number or isinstance(value, str)):
        with contextlib.suppress(ValueError, OverflowError):
            number = float(value)
            if math.isfinite(number) and (kind is float or number.is_integer()):
                return kind(number)
    elif kind is str and is_number:
        return str(value)
    elif kind is bool and str(value).lower() in _TRUTHS:
        return _TRUTHS[str(value).lower()]
    elif kind is str and isinstance(value, str):
        return value
    raise _mismatch(key, _KINDS[kind], value)


def _convert_section(cls: Any, data: Any, prefix: str) -> Any:
    if data is None:
        data = {}
    if not isinstance(data, Mapping):
        raise _mismatch(prefix, "a section of keys and values", data)
    hints = typing.get_type_hints(cls)
    fields = {field.name: field for field in dataclasses.fields(cls)}
    for key in data:
        if key not in fields:
            hint = suggest(_join(prefix, key), _near_keys(cls, prefix, str(key)))
            raise SettingsError(f"unknown setting {_join(prefix, key)!r}. {hint}")
    values = {}
    for name, field in fields.items():
        if name in data:
            value = data[name]
            # A section that is given in part keeps the rest of its own default.
            if dataclasses.is_dataclass(field.default) and isinstance(value, Mapping):
                value = {**to_dict(field.default), **value}
            values[name] = _convert(hints[name], value, _join(prefix, name))
        elif field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING:
            raise SettingsError(f"{_join(prefix, name)} is missing. Add it.")
    try:
        return cls(**values)
    except SettingsError as error:
        raise SettingsError(f"in {prefix}, {error}" if prefix else str(error)) from None


def _near_keys(cls: Any, prefix: str, key: str) -> list[str]:
    """Return a section's keys, or the key one level down if `key` only lacks its section."""
    hints = typing.get_type_hints(cls)
    names = [field.name for field in dataclasses.fields(cls)]
    nested = [
        _join(prefix, f"{name}.{key}")
        for name in names
        if key in getattr(hints[name], "__dataclass_fields__", ())
    ]
    return nested or [_join(prefix, name) for name in names]
