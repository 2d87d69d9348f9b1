"""Tacotron 2's gradual training, style encoders and auxiliary losses."""

import shutil
from dataclasses import replace

import keras
import numpy as np
import pytest
import tensorflow as tf
from support.corpora import speech, write_audio
from support.models import FEATURES, lively_model, tiny_model
from support.tacotron import CAPACITRON, RUNS, STYLE_TOKENS
from support.training import assert_same, checkpoint, metrics, tiny_config

from tensorflow_tts import InputError, Voice
from tensorflow_tts.export import export
from tensorflow_tts.modeling.folder import load_model, save_model
from tensorflow_tts.modeling.weights import named_weights
from tensorflow_tts.models.tacotron import auxiliary_losses
from tensorflow_tts.models.tacotron.decoder import DecoderOutput, Memory
from tensorflow_tts.models.tacotron.style import MAX_LOG_VARIANCE
from tensorflow_tts.optimizers.optimizer import OptimizerSettings
from tensorflow_tts.trainers import train
from tensorflow_tts.trainers.base import Batch

PLAIN = {"aids.aligner": None, "model.postnet.layers": 0, "model.encoder.layers": 0}
BATCH = Batch(
    ids=tf.constant([[1, 20, 30, 3, 41, 2]]),
    token_lengths=tf.constant([6]),
    speaker=tf.constant([0]),
    mel=tf.constant(np.random.default_rng(0).normal(size=(1, 24, FEATURES.bands)), tf.float32),
    mel_lengths=tf.constant([24]),
)


@pytest.mark.slow
def test_a_gradual_schedule_changes_the_factor_and_the_batch_and_survives_resume(
    dump, run, tmp_path
):
    model = {"reduction_factor": None, "max_reduction_factor": 9}
    gradual = {"gradual": [[0, 9, 4], [3, 5, 2]], "checkpoint_every": 1, "keep_checkpoints": 9}
    config = tiny_config(tmp_path, "tacotron2", PLAIN | {"model": model, "train": gradual})
    train(config, dump, run, steps=6)
    factors = [float(checkpoint(run, step)["model/reduction"]) for step in range(7)]
    assert factors == [9, 9, 9, 9, 5, 5, 5]
    seconds = [line["audio_seconds"] for line in metrics(run)]
    assert sum(seconds[3:]) < 0.7 * sum(seconds[:3])
    durations = load_model(run / "model").speak(BATCH.ids, BATCH.speaker)["durations"].numpy()
    assert np.count_nonzero(durations % 5) <= 1

    resumed = shutil.copytree(run, tmp_path / "resumed")
    for step in (5, 6):
        (resumed / "checkpoints" / f"step-{step:08d}.safetensors").unlink()
    train(resumed, dump, resumed, steps=6)
    assert_same(checkpoint(resumed), checkpoint(run))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"train.gradual": [[5, 2, 4]]}, "from step 0"),
        ({"train.gradual": [[0, 2, 4], [9, 3, 4]]}, "factors that do not rise"),
        ({"train.gradual": [[0, 4, 4]], "model.reduction_factor": None}, "max_reduction_factor"),
        ({"model.decoder.attention": {"kind": "dynamic", "kernel": 9}}, "kernel above 20"),
    ],
)
def test_contradictions_are_refused(dump, run, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        train(tiny_config(tmp_path, "tacotron2", changes), dump, run)


@pytest.mark.slow
def test_the_kl_term_moves_to_its_capacity_and_unaligned_attention_gets_a_warning(
    dump, run, tmp_path, caplog
):
    capacity = {"nats": 0.3, "optimizer": {"name": "sgd", "learning_rate": 0.5, "beta_1": 0}}
    changes = {"model": CAPACITRON, "train": {"capacity": capacity, "aligned_by": 5}}
    train(tiny_config(tmp_path, "tacotron2", PLAIN | changes), dump, run, steps=25)
    lines = metrics(run)
    excess = np.array([line["kl_nats"] for line in lines]) - 0.3
    change = np.diff(np.log([line["beta"] for line in lines]))
    # At its bound the weight stands still.
    assert change[0] > 0 and (change * excess[:-1] >= 0)[np.abs(excess[:-1]) > 0.2].all()
    assert abs(excess[-5:].mean()) < 0.3 * excess[0]
    assert "have not aligned after 5 steps" in caplog.text and "aids.aligner" in caplog.text


@pytest.mark.parametrize("precision", ["float32", "mixed_float16", "mixed_bfloat16"])
@pytest.mark.parametrize("extreme", [-1e4, 1e4])
def test_capacitron_stays_finite_at_extreme_variances(precision, extreme):
    keras.config.set_dtype_policy(precision)
    try:
        model, capacity = (
            tiny_model("tacotron2", None, CAPACITRON),
            auxiliary_losses.Capacity(auxiliary_losses.CapacitySettings()),
        )
    finally:
        keras.config.set_dtype_policy("float32")
    model.style.bottleneck.spread.bias.assign(tf.fill([8], extreme))
    (log_beta,) = capacity.part.network.weights
    log_beta.assign(extreme)
    with tf.GradientTape() as tape:
        output = model(
            BATCH.ids, BATCH.speaker, BATCH.mel, BATCH.mel_lengths, reduction=7, training=True
        )
        terms = capacity.losses(auxiliary_losses.ForwardPass(BATCH, output, 7))
        loss = tf.reduce_mean(tf.abs(output["mel"] - BATCH.mel)) + terms["kl"] + terms["capacity"]
    sources = [weight.value for weight in (*model.trainable_weights, log_beta)]
    gradients = [
        tf.convert_to_tensor(each) for each in tape.gradient(loss, sources) if each is not None
    ]
    assert float(terms["kl_nats"][0]) > 8 * (MAX_LOG_VARIANCE - 1) / 2 - 0.01
    assert len(gradients) > 40 and all(np.isfinite(each).all() for each in (loss, *gradients))
    assert np.sign(gradients[-1]) == np.sign(extreme)


@pytest.mark.slow
@pytest.mark.parametrize("variant", [STYLE_TOKENS, CAPACITRON], ids=["tokens", "capacitron"])
def test_a_reference_changes_the_speech_of_an_export(variant, tmp_path, caplog):
    save_model(lively_model("tacotron2", None, variant), tmp_path / "model")
    voice = Voice.load(export(tmp_path / "model", tmp_path / "export").path)
    for name, pitch in (("low", 90), ("high", 260)):
        write_audio(tmp_path / f"{name}.wav", speech(name * 3, pitch=pitch))
    options = {}, {}, {"seed": 1}, {"style": tmp_path / "low.wav"}, {"style": tmp_path / "high.wav"}
    said = [voice.synthesize("Hello there.", **each).audio.tobytes() for each in options]
    assert said[0] == said[1] and len(set(said)) == 4
    with pytest.raises(InputError, match=r"none\.wav is not a file"):
        voice.synthesize("Hello.", style=tmp_path / "none.wav")


def test_speech_that_is_cut_off_is_reported_and_a_missing_style_refused(tmp_path, caplog):
    model = lively_model("tacotron2", None, {"window": [0, 0]})
    save_model(model, tmp_path)
    voice = Voice.load(tmp_path)
    assert voice.synthesize("Hello there.").audio.size < FEATURES.sample_rate
    assert "did not finish 'Hello there'" in caplog.text
    with pytest.raises(InputError, match="takes no style"):
        voice.synthesize("Hello.", style=write_audio(tmp_path / "a.wav", speech("Some words.")))


@pytest.mark.parametrize("variant", RUNS)
def test_second_decoders_are_in_the_run_and_absent_from_the_model(variant, dump, run, tmp_path):
    train(tiny_config(tmp_path, "tacotron2", RUNS[variant]), dump, run, steps=0)
    parts = {name.split("/")[0] for name in checkpoint(run)}
    assert parts & {"coarse_decoder", "backward_decoder"}
    alone = tiny_model("tacotron2", None, RUNS[variant]["model"])
    assert named_weights(load_model(run / "model")).keys() == named_weights(alone).keys()


class Oracle:
    """A second decoder that copies its target and attends along the diagonal."""

    reduction = 4

    def __call__(self, memory, target, reduction):
        return DecoderOutput(target, None, diagonal(reduction))


def diagonal(reduction):
    return tf.one_hot([np.arange(0, 24, reduction) // 4], 6)


@pytest.mark.parametrize(
    ("kind", "term", "output"),
    [
        (auxiliary_losses.CoarseDecoder, "coarse_consistency", "alignments"),
        (auxiliary_losses.BackwardDecoder, "backward_consistency", "coarse_mel"),
    ],
)
def test_consistency_is_zero_only_where_both_decoders_agree_in_time(kind, term, output):
    loss = kind(Oracle(), OptimizerSettings())
    memory = Memory(tf.zeros([1, 6, 4]), tf.ones([1, 6], tf.bool))
    agreeing = auxiliary_losses.ForwardPass(
        BATCH, {"memory": memory, "alignments": diagonal(2), "coarse_mel": BATCH.mel}, 2
    )
    turned = replace(agreeing, output=agreeing.output | {output: agreeing.output[output][:, ::-1]})
    assert loss.losses(agreeing)[term][0] == 0
    assert loss.losses(turned)[term][0] > 1
