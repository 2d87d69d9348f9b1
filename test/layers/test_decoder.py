"""The optimised decoder and RNNs, against their equations written out one step at a time."""

import keras
import numpy as np
import pytest
import scipy.stats
import tensorflow as tf

from tensorflow_tts.layers.randomness import portable_dropout, portable_normal
from tensorflow_tts.layers.recurrent import GRU, LSTM, Bidirectional
from tensorflow_tts.modeling.weights import named_weights
from tensorflow_tts.models.tacotron.attention import AttentionSettings
from tensorflow_tts.models.tacotron.decoder import Decoder, DecoderSettings, Memory
from tensorflow_tts.models.tacotron.generation import (
    DecoderStep,
    StepwiseDecoder,
    StopSettings,
    generate,
)

BANDS, UNITS, TOKENS, WIDTH = 5, 6, 14, 21
VALID = tf.sequence_mask([TOKENS, 9])


def noise(seed, *shape):
    return tf.constant(np.random.default_rng(seed).normal(size=shape), tf.float32)


def make_decoder(kind, cell="lstm"):
    keras.utils.set_random_seed(0)
    attention = AttentionSettings(kind, 7, 3, WIDTH)
    decoder = Decoder(DecoderSettings(2, 4, "relu", 0, UNITS, 2, attention, cell), 8, BANDS, 3)
    for seed, weight in enumerate(decoder.weights):
        weight.assign_add(0.3 * noise(seed, *weight.shape))
    return decoder


def plain_lstm(kernel, bias, inputs, state):
    i, f, g, o = tf.split(tf.concat([*inputs, state[0]], -1) @ kernel + bias, 4, -1)
    cell = tf.sigmoid(f) * state[1] + tf.sigmoid(i) * tf.tanh(g)
    return tf.sigmoid(o) * tf.tanh(cell), cell


def plain_energies(w, query, memory, last, total):
    if "keys" in w:
        place = tf.nn.conv1d(total[..., None], w["filters"][:, None], 1, "SAME") @ w["location"]
        return (tf.tanh(memory @ w["keys"] + (query @ w["query"])[:, None] + place) @ w["score"])[
            ..., 0
        ]
    patches = tf.signal.frame(tf.pad(last, [[0, 0], [10, 10]]), WIDTH, 1)
    made = tf.tanh(query @ w["query"] + w["query_bias"]) @ w["dynamic_filters"]
    hidden = patches @ w["filters"] @ w["location"] + w["bias"]
    hidden += patches @ tf.reshape(made, [2, WIDTH, -1]) @ w["dynamic_location"]
    prior = tf.reduce_sum(
        patches[..., :11] * scipy.stats.betabinom.pmf(range(10, -1, -1), 10, 0.1, 0.9), -1
    )
    prior = tf.where(prior > 0, tf.math.log(tf.maximum(prior, 1e-30)), -1e9)
    return (tf.tanh(hidden) @ w["score"])[..., 0] + prior


def plain_decoder(decoder, memory, target):
    """Teacher forcing at a reduction factor of 2, in a decoder that was built for 3."""
    w = {name: tf.convert_to_tensor(weight) for name, weight in named_weights(decoder).items()}
    attention = {name.removeprefix("attention/"): value for name, value in w.items()}
    states, context = [(tf.zeros([2, UNITS]),) * 2] * 3, tf.zeros([2, 8])
    last, total, outputs = tf.one_hot([0, 0], TOKENS), tf.zeros([2, TOKENS]), []
    for start in range(0, target.shape[1], 2):
        values = target[:, start - 1] if start else tf.zeros([2, BANDS])
        for name in ("prenet/0", "prenet/1"):
            values = tf.nn.relu(values @ w[f"{name}/kernel"][0] + w[f"{name}/bias"])
        inputs = [values, context]
        for index, name in enumerate(("attention_rnn", "rnns/0", "rnns/1")):
            states[index] = plain_lstm(
                w[f"{name}/kernel"], w[f"{name}/bias"], inputs, states[index]
            )
            inputs = [states[index][0]]
            if index == 0:
                energies = plain_energies(attention, inputs[0], memory, last, total)
                last = tf.nn.softmax(tf.where(VALID, energies, -1e9))
                total, context = total + last, tf.einsum("bn,bnm->bm", last, memory)
                inputs.append(context)
        frames = (
            tf.concat([*inputs, context], -1) @ w["frame_head/kernel"][0] + w["frame_head/bias"]
        )
        seen = tf.concat([*inputs, frames[:, : 2 * BANDS]], -1)
        stop = seen @ w["stop_head/kernel"][0, : UNITS + 2 * BANDS] + w["stop_head/bias"]
        outputs.append((tf.reshape(frames, [2, 3, BANDS])[:, :2], stop[:, :2], last[:, None]))
    frames, stop, alignments = (tf.concat(each, 1) for each in zip(*outputs, strict=True))
    return frames[:, : target.shape[1]], stop, alignments


def with_gradients(function, inputs, layer):
    sources = [inputs, *(weight.value for weight in layer.weights)]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        outputs = list(function(inputs))
        total = sum(tf.reduce_sum(each * noise(9, *each.shape)) for each in outputs)
    return outputs + tape.gradient(total, sources)


@pytest.mark.parametrize("kind", ["location", "dynamic"])
def test_the_optimised_decoder_has_the_outputs_and_gradients_of_a_plain_one(kind):
    decoder, memory, target = make_decoder(kind), noise(1, 2, TOKENS, 8), noise(2, 2, 9, BANDS)

    @tf.function(autograph=False)
    def optimised(memory):
        return with_gradients(
            lambda m: decoder(Memory(m, VALID), target, reduction=2), memory, decoder
        )

    wanted = with_gradients(lambda values: plain_decoder(decoder, values, target), memory, decoder)
    for found, reference in zip(optimised(memory), wanted, strict=True):
        assert np.abs(reference).max() > 1e-3
        np.testing.assert_allclose(found, reference, rtol=1e-4, atol=2e-5)


@pytest.mark.parametrize("parts", [("location", "lstm"), ("dynamic", "lstm"), ("location", "gru")])
def test_free_running_equals_teacher_forcing_on_its_own_frames(parts):
    decoder, memory, window = make_decoder(*parts), Memory(noise(1, 2, TOKENS, 8), VALID), (1, 2)
    decoder.stop_head.bias.assign(tf.fill([3], -50.0))
    stepping = decoder.stepping(memory, tf.constant(2), tf.zeros([2], tf.int32), window)
    free = generate(
        stepping, VALID, tf.constant(2), StopSettings(), 0.01, max_steps=5, alignments=True
    )
    forced = decoder(memory, free.frames, reduction=2, window=window)
    for first, second in zip((free.frames, free.stop, free.alignments), forced, strict=True):
        np.testing.assert_allclose(first, second, atol=1e-4)
    assert (np.count_nonzero(free.alignments, -1) <= 4).all()


def test_a_detached_stop_loss_trains_only_its_head():
    decoder, memory = make_decoder("location"), Memory(noise(1, 2, TOKENS, 8), VALID)
    weights = {name: weight.value for name, weight in named_weights(decoder).items()}
    with tf.GradientTape() as tape:
        stop = decoder(memory, noise(2, 2, 4, BANDS), reduction=2, detach_stop=True).stop
    trained = {name for name, found in tape.gradient(stop, weights).items() if found is not None}
    assert trained == {"stop_head/kernel", "stop_head/bias"}


def test_the_bidirectional_lstm_has_the_outputs_and_gradients_of_keras():
    ours, values = Bidirectional(LSTM, 3, UNITS), noise(0, 2, TOKENS, 3)
    theirs = keras.layers.Bidirectional(keras.layers.LSTM(UNITS, return_sequences=True))
    theirs.build(values.shape)
    parts = [
        (lstm.kernel[:3], lstm.kernel[3:], lstm.bias) for lstm in (ours.forward, ours.backward)
    ]
    theirs.set_weights([np.array(part) for each in parts for part in each])
    found = with_gradients(
        lambda x: [ours(x, tf.constant([TOKENS, 9]), training=True)], values, ours
    )
    wanted = with_gradients(lambda x: [theirs(x, mask=VALID)], values, theirs)
    wanted[2:] = tf.concat(wanted[2:4], 0), wanted[4], tf.concat(wanted[5:7], 0), wanted[7]
    for first, second in zip(found, wanted, strict=True):
        np.testing.assert_allclose(first, second, atol=2e-5)


def test_the_bidirectional_gru_has_the_outputs_and_gradients_of_keras():
    ours, values = Bidirectional(GRU, 3, UNITS), noise(0, 2, TOKENS, 3)
    theirs = keras.layers.Bidirectional(keras.layers.GRU(UNITS, return_sequences=True))
    theirs.build(values.shape)
    parts = []
    for seed, gru in enumerate((ours.forward, ours.backward)):
        gru.bias.assign(noise(seed, 4 * UNITS))
        bias = [gru.bias[: 3 * UNITS], np.pad(gru.bias[3 * UNITS :], (2 * UNITS, 0))]
        parts += [gru.kernel[:3], gru.kernel[3:], bias]
    theirs.set_weights([np.array(part) for part in parts])
    found = with_gradients(
        lambda x: [ours(x, tf.constant([TOKENS, 9]), training=True)], values, ours
    )
    wanted = with_gradients(lambda x: [theirs(x, mask=VALID)], values, theirs)
    for first, second in zip(found[:3], [*wanted[:2], tf.concat(wanted[2:4], 0)], strict=True):
        np.testing.assert_allclose(first, second, atol=2e-5)


@pytest.mark.parametrize("cell", [LSTM.cell, GRU.cell])
def test_a_cells_own_gradient_is_the_automatic_one(cell):
    inputs, found = [noise(0, 2, 4 * UNITS), noise(1, 2, UNITS)], []
    for step in (cell.forward, cell.forward_with_gradient):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            output, state = step(*inputs)
            total = output * noise(2, 2, UNITS) + state * noise(3, 2, UNITS)
        found.append(tf.concat(tape.gradient(total, inputs), -1))
    np.testing.assert_allclose(*found, atol=1e-6)


def scripted(peaks, stops, **settings):
    """Decode ten tokens, two frames of 0.1 s a step, with given peaks and frames that say stop."""

    def step(index, frame, state):
        logits = [[1.0 if 2 * int(index) + offset in stops else -1.0 for offset in (0, 1)]]
        place = peaks[min(int(index), len(peaks) - 1)]
        return DecoderStep(tf.ones([1, 2, 1]), tf.constant(logits), tf.one_hot([place], 10)), state

    valid, stepping = tf.ones([1, 10], tf.bool), StepwiseDecoder(step, (), 2, 1)
    done = generate(stepping, valid, tf.constant(2), StopSettings(**settings), 0.1)
    assert done.frames.shape[1] == done.lengths[0] == np.sum(done.durations)
    return done.durations.numpy()[0].tolist(), bool(done.cut[0])


def test_a_stop_token_counts_only_near_the_end_of_the_text():
    assert scripted([0, 2, 5, 8], {3, 6}) == ([2, 0, 2, 0, 0, 2, 0, 0, 1, 0], False)


def test_attention_that_rests_on_the_last_token_ends_speech():
    assert scripted([0, 9], set(), rest_seconds=0.6) == ([2, *[0] * 8, 6], False)


def test_a_decoder_that_never_stops_is_cut_by_the_length_of_the_text():
    durations, cut = scripted([3], set(), seconds_per_token=0.2, spare_seconds=0.5)
    assert cut and 25 <= durations[3] <= 27


def test_the_logits_rule_waits_for_a_whole_step():
    assert sum(scripted([0], {1, 2, 4, 5}, rule="logits")[0]) == 6


def test_portable_dropout_is_even_and_independent():
    seeds, ones = tf.constant([0, 1, 46337, 2**31 - 1]), tf.ones([4, 256])
    masks = np.array([portable_dropout(ones, 0.25, seeds, tf.constant(n)) for n in range(100)])
    assert set(np.unique(masks)) == {0, np.float32(4 / 3)}
    assert masks.mean() == pytest.approx(1, abs=0.01)
    for axis in range(3):
        rows = np.moveaxis(masks, axis, 0).reshape(masks.shape[axis], -1)
        correlations = np.corrcoef(rows)[np.triu_indices(len(rows), 1)]
        assert np.abs(correlations).max() < 6 / np.sqrt(rows.shape[1])


def test_portable_noise_is_normal_and_independent():
    draws = portable_normal(tf.constant([0, 1, 46337, 2**31 - 1]), tf.constant(300), 80).numpy()
    assert scipy.stats.kstest(draws.ravel(), "norm").statistic < 0.01
    for axis in range(3):
        rows = np.moveaxis(draws, axis, 0).reshape(draws.shape[axis], -1)
        correlations = np.corrcoef(rows)[np.triu_indices(len(rows), 1)]
        assert np.abs(correlations).max() < 6 / np.sqrt(rows.shape[1])
