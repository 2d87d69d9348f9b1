"""The self-check, given stand-ins for exports with known faults."""

import numpy as np
import pytest
from support.backends import vocabulary
from support.voices import backend

from tensorflow_tts.core.errors import RunError
from tensorflow_tts.export.checking import check_export, check_voice
from tensorflow_tts.export.text_kit import write_text_kit


class Altered:
    """The source model, with `change` applied to the outputs of its first `times` calls."""

    def __init__(self, change, times=99):
        self.info, self.change, self.times = backend("fastspeech2").info, change, times

    def __call__(self, **inputs):
        outputs = backend("fastspeech2")(**inputs)
        self.times -= 1
        return self.change(outputs) if self.times >= 0 else outputs


def check(change, times=99, quantize=None):
    return check_export(backend("fastspeech2"), Altered(change, times), quantize)


def lengthen_first_token(outputs):
    frames = {name: np.concatenate([value[:, :1], value], 1) for name, value in outputs.items()}
    outputs["durations"][0, 0] += 1
    return {**frames, "durations": outputs["durations"]}


def flip_voicing(outputs):
    outputs["f0"][0, 0] = 0 if outputs["f0"][0, 0] else 150
    return outputs


def shift_mel(amount):
    return lambda outputs: {**outputs, "mel": outputs["mel"] + amount}


@pytest.mark.parametrize("change", [lengthen_first_token, flip_voicing])
def test_a_tie_passes_but_a_steady_difference_fails(change):
    assert check(change, times=2).error == 0
    with pytest.raises(RunError, match="self-check"):
        check(change)


def test_the_error_is_measured_and_bounded():
    assert check(shift_mel(5e-4)).error == pytest.approx(5e-4, rel=0.01)
    with pytest.raises(RunError, match=r"mel is off by 0\.002"):
        check(shift_mel(2e-3), times=1)


def test_overflow_fails():
    with pytest.raises(RunError, match="not finite"):
        check(shift_mel(np.inf), quantize="float16")


def test_a_fixed_length_fails():
    with pytest.raises(RunError, match="shape"):
        check(lambda outputs: {**outputs, "mel": outputs["mel"][:, :50]})


def test_a_quantised_model_may_round_durations_but_not_stray():
    assert check(lengthen_first_token, quantize="float16").relative_error < 0.1
    with pytest.raises(RunError, match="10% is allowed"):
        check(shift_mel(1.0), quantize="float16")


def test_a_whole_voice_may_differ_once_but_must_always_be_finite():
    def check_with(*gains):
        audio, probes = np.sin(np.arange(100.0)), [{"gain": gain} for gain in gains]
        return check_voice("voice", lambda _: audio, lambda it: audio * it["gain"], probes, 100)

    assert check_with(1, 2, 1).error == 0
    with pytest.raises(RunError, match="off by 100%"):
        check_with(1, 2, 2)
    with pytest.raises(RunError, match="not finite"):
        check_with(1, np.nan, 1)


def test_a_characters_voice_has_a_rule_and_examples_but_no_lexicon(tmp_path):
    letters = vocabulary("characters")
    rules, examples = write_text_kit(letters, tmp_path)
    assert (rules.words, rules.lexicon) == ("letters", None) and not any(tmp_path.iterdir())
    spelled = "".join(letters.symbols[index] for index in examples[-1].ids)
    assert (examples[-1].text, spelled) == ("abcd xyz, bc.", "<start>abcd<space>xyz,bc.<end>")
