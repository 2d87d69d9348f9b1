"""The self-check: an export, loaded again, against the model that it was made from."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorflow_tts.core.errors import RunError, StoredError, VoiceError
from tensorflow_tts.core.speakers import speaker_inputs
from tensorflow_tts.synthesis.backend import Backend, ModelInfo, run_one

if TYPE_CHECKING:
    from tensorflow_tts.modeling.backend import KerasBackend

# In tokens or frames. Long, short and long again shows an interpreter that keeps an earlier size.
LENGTHS = (90, 3, 130)
MAX_ERROR = 1e-3
# Quantised weights are held to a share of the signal: root mean square against its deviation.
MAX_RELATIVE_ERROR = {"float16": 0.1, "int8": 0.5}
# So is a whole voice, in which the rounding of the pitch adds up and moves every later pulse.
_MAX_VOICE_ERROR = 0.1
_MAX_LENGTH_CHANGE = 0.1
_ATTEMPTS = 5
_FRAMES_PER_TOKEN = 4
# How far from its default a control is tried, as a share of the way to its bound.
_CONTROL_REACH = 0.05
# A decoder that feeds on its own frames drifts to other speech after any rounding of its weights.
_FED_BACK_FRAMES = 16

Outputs = dict[str, np.ndarray]


@dataclass(frozen=True)
class Check:
    """What the self-check measured on the mel, the latent frames or the audio.

    Attributes:
        error: The largest difference in one value.
        relative_error: The root mean square difference, over the signal's standard deviation.
        speed: Seconds of speech made in a second, on this machine.
    """

    error: float
    relative_error: float
    speed: float


class _Mismatch(Exception):
    """How an export differs from its source."""


def check_export(
    source: "KerasBackend",
    exported: Backend,
    quantize: str | None,
    encoder: "KerasBackend | None" = None,
    lengths: tuple[int, ...] = LENGTHS,
) -> Check:
    """Compare at several lengths, and raise `RunError` if the export is not faithful.

    A decoder is tried on what its `encoder` gives, since no other input has a meaning for it.
    """
    try:
        return _measure(source, exported, quantize, encoder, lengths)
    except _Mismatch as fault:
        raise _failure(source.info.name, fault, quantize) from None


def check_voice(
    name: str,
    source: Callable[[Outputs], np.ndarray],
    exported: Callable[[Outputs], np.ndarray],
    probes: Sequence[Outputs],
    rate: float,
) -> Check:
    """Compare the output of a graph that holds a whole voice, at `rate` values a second.

    Its durations and voicing cannot be seen, so one probe may differ, as it does after a tie.
    """
    checks, faults = [], []
    for inputs in probes:
        wanted, started = source(inputs).ravel(), time.perf_counter()
        try:
            found = exported(inputs).ravel()
        except (RuntimeError, ValueError) as error:
            raise _failure(name, f"it cannot run ({error})") from None
        speed = len(found) / rate / (time.perf_counter() - started)
        if not np.isfinite(found).all():
            raise _failure(name, "it gives values that are not finite")
        if len(found) != len(wanted):
            faults.append(f"it gives {len(found)} samples, not {len(wanted)}")
        elif (check := _difference(wanted, found, speed)).relative_error <= _MAX_VOICE_ERROR:
            checks.append(check)
        else:
            allowed = f"{_MAX_VOICE_ERROR:.0%} is allowed"
            faults.append(f"its audio is off by {check.relative_error:.0%}, and {allowed}")
    if len(faults) > 1:
        raise _failure(name, faults[0])
    return Check(*(max(values) for values in zip(*map(astuple, checks), strict=True)))


@contextmanager
def loading_again(name: str) -> Iterator[None]:
    """Count a new file that its runtime cannot load as a failed check, and not as bad input."""
    try:
        yield
    except StoredError as error:
        raise _failure(name, f"its runtime cannot load it ({error})") from None


def _failure(name: str, fault: object, quantize: str | None = None) -> RunError:
    advice = "Try less quantisation." if quantize else "Try another --format."
    return RunError(
        f"The export of {name} failed its self-check, and was not kept: {fault}. {advice}"
    )


def _difference(wanted: np.ndarray, found: np.ndarray, speed: float) -> Check:
    difference = found - wanted
    relative = float(np.sqrt(np.mean(difference**2)) / max(wanted.std(), 1e-9))
    return Check(float(np.abs(difference).max()), relative, speed)


def _measure(
    source: "KerasBackend",
    exported: Backend,
    quantize: str | None,
    encoder: "KerasBackend | None",
    lengths: tuple[int, ...],
) -> Check:
    random, features = np.random.default_rng(0), source.info.features
    main, pairs, speed = source.info.main_output, [], 0.0
    for length in lengths:
        for _ in range(_ATTEMPTS):
            if encoder is None:
                inputs = draw_inputs(source, length, random)
            else:
                encoded = run_one(
                    encoder, draw_inputs(encoder, length // _FRAMES_PER_TOKEN + 2, random)
                )
                inputs = draw_inputs(source, len(encoded["latent"]), random) | encoded
            wanted, started = run_one(source, inputs), time.perf_counter()
            try:
                found = run_one(exported, inputs)
            except VoiceError:
                raise _Mismatch(
                    f"at length {length}, it gives values that are not finite"
                ) from None
            except (RuntimeError, ValueError) as error:
                raise _Mismatch(f"it cannot run at length {length} ({error})") from None
            elapsed = time.perf_counter() - started
            if quantize or not _is_tie(wanted, found):
                break
        samples = len(found[main]) * (1 if main == "audio" else features.hop)
        speed = max(speed, samples / features.sample_rate / elapsed)
        if quantize and "cut" in wanted:
            count = min(_FED_BACK_FRAMES, len(wanted["mel"]), len(found["mel"]))
            wanted, found = ({"mel": side["mel"][:count]} for side in (wanted, found))
        elif quantize:
            found = _realigned(wanted, found, source.info)
        _compare(wanted, found, length, None if quantize else source.definition.tolerances)
        pairs.append((wanted[main], found[main]))

    reference, result = (np.concatenate(side) for side in zip(*pairs, strict=True))
    check = _difference(reference, result, speed)
    if quantize and check.relative_error > MAX_RELATIVE_ERROR[quantize]:
        relative, limit = check.relative_error, MAX_RELATIVE_ERROR[quantize]
        raise _Mismatch(f"its {main} is off by {relative:.0%}, and {limit:.0%} is allowed")
    return check


def draw_inputs(source: "KerasBackend", length: int, random: np.random.Generator) -> dict[str, Any]:
    """Draw inputs in the range of real ones, with every control away from neutral."""
    spec = source.model.spec
    mean, deviation = np.array(spec.statistics.mel_mean), np.array(spec.statistics.mel_std)
    # Loudness and spectral detail each take half of a band's variance.
    scores = (random.normal(size=(length, 1)) + random.normal(size=(length, len(mean)))) / 2**0.5
    mel = spec.features.to_natural_log * (mean + deviation * scores)
    values = {
        "ids": random.integers(1, len(spec.symbols), length),
        "speaker": random.choice(speaker_inputs(spec.speakers, spec.speaker_embeddings)),
        "blend": random.dirichlet(np.ones(len(spec.speakers))),
        "seed": random.integers(1000),
        "style": mel,
        "style_strength": random.uniform(0.5, 1),
        "mel": mel,
        "f0": spec.statistics.f0_mean * random.choice([0.0, 0.8, 1.0, 1.25], length),
    }
    for name, control in source.info.controls.items():
        reach = _CONTROL_REACH * (random.uniform(control.low, control.high) - control.default)
        values[name] = control.default + reach
    for name, tensor in source.info.inputs.items():
        if name not in values:
            values[name] = random.normal(size=[size or length for size in tensor.shape[1:]])
    return values


def _is_tie(wanted: Outputs, found: Outputs) -> bool:
    """Whether rounding alone has tipped a duration or a voicing decision the other way."""
    if "cut" in wanted:
        # Attention that tips once takes all later frames with it.
        same = wanted["mel"].shape == found["mel"].shape
        same = same and np.array_equal(wanted["durations"], found["durations"])
        return not (same and np.allclose(wanted["mel"], found["mel"], 0, MAX_ERROR))
    for name, decide in (("durations", np.asarray), ("f0", np.sign)):
        if name in wanted and wanted[name].shape == found[name].shape:
            tipped = np.abs(decide(wanted[name]) - decide(found[name]))
            if tipped.any():
                return bool(tipped.max() == 1 and tipped.sum() <= 2 + len(tipped) // 50)
    return False


def _realigned(wanted: Outputs, found: Outputs, info: ModelInfo) -> Outputs:
    """Stretch a quantised model's frames onto the source's durations, which it may round away."""
    if "durations" not in wanted or wanted["durations"].shape != found["durations"].shape:
        return found
    ours, theirs = (np.cumsum([0, *side["durations"]]) for side in (wanted, found))
    if abs(theirs[-1] - ours[-1]) > 2 + _MAX_LENGTH_CHANGE * ours[-1]:
        raise _Mismatch(f"its durations come to {theirs[-1]} frames, not {ours[-1]}")
    frames = np.interp(np.arange(len(wanted[info.main_output])) + 0.5, ours, theirs).astype(int)
    framed = [name for name in found if name != "durations" and info.outputs[name].is_sequence]
    return found | {name: found[name].take(frames, 0, mode="clip") for name in framed}


def _compare(
    wanted: Outputs, found: Outputs, length: int, tolerances: Mapping[str, float] | None
) -> None:
    """Compare shapes, and values too unless there are no `tolerances`."""
    for name, value in wanted.items():
        limit = np.inf if tolerances is None else tolerances.get(name, MAX_ERROR)
        if found[name].shape != value.shape:
            shapes = f"{found[name].shape}, not {value.shape}"
            raise _Mismatch(f"at length {length}, its {name} has the shape {shapes}")
        if (error := np.max(np.abs(found[name] - value) / _unit(name, value))) > limit:
            raise _Mismatch(
                f"at length {length}, its {name} is off by {error:.2g}, and {limit:g} is allowed"
            )


def _unit(name: str, value: np.ndarray) -> Any:
    """Return what an output's errors are divided by."""
    if name == "f0":
        # A thousandth of a hertz is near float32's own rounding.
        return np.maximum(np.abs(value), 1)
    return max(value.std(), 1) if name == "latent" else 1
