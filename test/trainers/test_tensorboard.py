"""What TensorBoard shows beside the losses: the config, the tokens of an alignment, and pitch."""

import io
import itertools
import warnings
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
import tensorflow as tf
import yaml
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imread
from support.marks import only_usual
from support.models import lively_model
from support.training import build_setup, tiny_config
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.text.text_plugin import text_array_to_html

from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.layers.durations import Timing
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.run import RunFolder, TrainerState
from tensorflow_tts.trainers.base import Batch
from tensorflow_tts.trainers.metrics import ConfigLogger, MetricsLogger
from tensorflow_tts.trainers.pictures import draw_alignment, to_png

SENTENCES = [
    "</pre><img src=picture.png> &amp; <b>",
    "*one* _two_ [three](four) `five` | ˈsɪks \\",
    "a\n\n```\n# b\n```\n\n![c](d)\n",
]


@pytest.mark.parametrize("markdown", [True, False])
def test_the_config_is_shown_as_typed_and_again_when_its_length_is_fitted(tmp_path, markdown):
    run, loop = RunFolder(tmp_path), SimpleNamespace(length=np.inf, state=TrainerState())
    configs = {0: {"train": {"sentences": SENTENCES}}, 2: {"train": {"steps": 70}}}
    logger = MetricsLogger(run, 1, lambda *_: None)
    callback = ConfigLogger(logger)
    run.write_config(configs[0], {})
    callback.on_start(loop)
    for loop.state.step in (1, 2, 3):
        if loop.state.step == 2:
            run.write_config(configs[2], {})
            loop.length = 70
        callback.after_step(loop, None)
    logger.close()

    shown = {}
    events = EventAccumulator(str(tmp_path / "tensorboard" / "train")).Reload()
    for event in events.Tensors("config"):
        page = text_array_to_html(tf.make_ndarray(event.tensor_proto), markdown)
        element = ElementTree.fromstring(page)
        assert element.tag == "pre" and not list(element)
        shown[event.step] = yaml.safe_load(element.text)
    assert shown == configs


def labels(figure):
    return {text.get_position()[1]: text.get_text() for text in figure.axes[0].texts}


def test_every_kind_of_token_can_be_seen():
    ipa = "".join(map(chr, range(0x250, 0x2B0))) + "ˈˌːˑʰʲʷˠˤθβχðŋᵻ"
    tokens = ["AH0", "<space>", "ɔ", "<pad>", "\u0303", "中", "$\\x$", "\u200d", ipa]
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # Matplotlib warns of a glyph that it lacks.
        figure = draw_alignment(np.eye(len(tokens)), tokens)
        assert imread(io.BytesIO(to_png(figure, 1))).std() > 0
    seen = ["ɔ\u0303", "U+4E2D", "$\\x$", "U+200D", ipa]
    assert labels(figure) == {0: "AH0", 2: "ɔ"} | dict(enumerate(seen, 4))


@pytest.mark.parametrize(
    ("tokens", "named"), [(["ŋ"] * 60, 60), (["ŋ", "<pad>"] * 60, 60), (["ŋ"] * 900, 225)]
)
def test_the_labels_of_a_long_sentence_do_not_overlap(tokens, named):
    figure = draw_alignment(np.eye(len(tokens)), tokens)
    renderer, texts = FigureCanvasAgg(figure).get_renderer(), figure.axes[0].texts
    boxes = [text.get_window_extent(renderer) for text in texts[:5]]
    assert len(texts) == named
    assert all(low.x0 > 0 and low.y1 <= high.y0 + 0.5 for low, high in itertools.pairwise(boxes))


def test_a_preview_has_the_tokens_and_the_pitch_of_the_held_out_clip(dump, tmp_path):
    data = Dump.open(dump)
    clip = data.split("valid")[0]
    pictures = build_setup(tiny_config(tmp_path, "fastspeech2"), data).preview().pictures
    tokens = [data.info.symbols[index] for index in data.load(clip, "ids")]
    assert list(labels(pictures["alignment"]).values()) == [t for t in tokens if t != "<space>"]
    lines = {line.get_label(): line.get_ydata() for line in pictures["pitch"].axes[0].lines}
    np.testing.assert_array_equal(np.nan_to_num(lines["real"]), data.load(clip, "f0"))
    assert len(lines["predicted"]) == clip.frames


def predicted_pitch(model, ids, speaker, durations):
    trainer_class = find_architecture(model.architecture, "test").trainer_class()
    batch = Batch(ids=ids, speaker=speaker)
    return trainer_class.predict_pitch(SimpleNamespace(model=model), batch, Timing.of(durations))


@pytest.mark.parametrize("architecture", only_usual(["fastspeech2", "styletts2"]))
def test_the_pitch_that_is_drawn_is_that_of_synthesis(architecture):
    model = lively_model(architecture)
    ids, speaker = tf.constant([[1, 20, 30, 9, 2]]), tf.constant([1])
    if architecture == "styletts2":
        _, style = tf.split(model.speaker_style(speaker, model.token_mask(ids)), 2, -1)
        prosody = model.predict_prosody(ids, style, tf.ones(1), tf.zeros(1))
        wanted, durations = prosody.curves.f0[:, ::2], prosody.timing.durations
    else:
        wanted, durations = map(model.speak(ids, speaker).get, ("f0", "durations"))
    assert np.max(wanted) > 50
    np.testing.assert_allclose(predicted_pitch(model, ids, speaker, durations), wanted, atol=0.01)


def test_pitch_for_each_token_is_drawn_in_hertz():
    model = lively_model("fastspeech2", changes={"pitch_level": "token"})
    ids, speaker, durations = tf.constant([[1, 20, 2]]), tf.constant([0]), tf.constant([[2, 3, 1]])
    drawn = predicted_pitch(model, ids, speaker, durations)
    # Taken for a recording's pitch, the contour is a target that the model meets exactly.
    output = model(ids, speaker, durations, drawn, tf.zeros_like(drawn))
    np.testing.assert_allclose(output["pitch_target"], output["pitch"], atol=1e-4)
