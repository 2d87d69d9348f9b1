"""Tacotron 2: a convolutional LSTM encoder, an attention decoder and a residual post-net."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.base import ACTIVATIONS, Activation, Layer, clear_padding, lengths_of
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.embeddings import Speakers, SpeakerTerm, Table
from tensorflow_tts.layers.normalization import BatchNorm, LayerNorm
from tensorflow_tts.layers.postnet import Postnet, PostnetSettings
from tensorflow_tts.layers.randomness import dropout
from tensorflow_tts.layers.recurrent import LSTM, Bidirectional
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.models.tacotron.base import TacotronBase, TacotronBaseSettings
from tensorflow_tts.models.tacotron.decoder import Memory


@dataclass(frozen=True)
class Tacotron2EncoderSettings:
    """The encoder: a symbol table, `layers` convolutions and a bidirectional LSTM."""

    embedding_channels: int = 512
    embedding_dropout: float = 0.1
    norm_epsilon: float = 1e-6
    layers: int = 3
    channels: int = 512
    kernel: int = 5
    activation: Activation = "relu"
    dropout: float = 0.5
    units: int = 256

    def __post_init__(self) -> None:
        require_positive(self, "embedding_channels", "norm_epsilon", "channels", "kernel", "units")
        require_positive(self, "layers", or_zero=True)
        require_fraction(self, "embedding_dropout", "dropout")


@dataclass(frozen=True)
class Tacotron2Settings(TacotronBaseSettings):
    """Tacotron 2's `model` settings."""

    encoder: Tacotron2EncoderSettings = Tacotron2EncoderSettings()
    postnet: PostnetSettings = PostnetSettings()


class Tacotron2Encoder(Layer):
    """Tacotron 2's text encoder."""

    def __init__(
        self, settings: Tacotron2EncoderSettings, symbols: int, speakers: Speakers
    ) -> None:
        super().__init__()
        self.settings, first = settings, settings.embedding_channels
        widths = [first, *[settings.channels] * settings.layers]
        self.symbols = Table("symbols", symbols, first)
        self.input_speaker = SpeakerTerm(speakers, first)
        self.norm = LayerNorm(first, settings.norm_epsilon)
        self.convs = [Conv(before, after, settings.kernel) for before, after in pairwise(widths)]
        self.norms = [BatchNorm(width) for width in widths[1:]]
        self.lstm = Bidirectional(LSTM, widths[-1], settings.units)
        self.output_speaker = SpeakerTerm(speakers, 2 * settings.units, first, dtype="float32")

    def call(
        self, ids: tf.Tensor, valid: tf.Tensor, speaker: tf.Tensor, training: bool = False
    ) -> Memory:
        """Encode int32 `[batch, tokens]` ids, given their boolean mask and `[batch]` speakers."""
        settings = self.settings
        values = self.norm(self.input_speaker(self.symbols(ids), speaker))
        values = dropout(values, settings.embedding_dropout, training)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            values = norm(conv(clear_padding(values, valid)), valid, training=training)
            values = dropout(ACTIVATIONS[settings.activation](values), settings.dropout, training)
        values = self.lstm(values, lengths_of(valid), training=training)
        return Memory(clear_padding(self.output_speaker(values, speaker), valid), valid)


class Tacotron2(TacotronBase):
    """Tacotron 2 (arXiv 1712.05884), with an optional style encoder."""

    architecture = "tacotron2"
    settings_class = Tacotron2Settings
    text_layers = ("encoder",)

    def __init__(self, settings: Tacotron2Settings, spec: DataSpec, **kwargs: Any) -> None:
        encoder = Tacotron2Encoder(settings.encoder, len(spec.symbols), spec.speaker_kind)
        super().__init__(settings, spec, encoder, 2 * settings.encoder.units, **kwargs)
        bands, postnet = spec.features.bands, settings.postnet
        self.postnet = Postnet(postnet, bands, postnet.channels) if postnet.layers else None
        self.residual = Conv(postnet.channels, bands, dtype="float32") if postnet.layers else None

    def apply_postnet(
        self, frames: tf.Tensor, lengths: tf.Tensor, training: bool = False
    ) -> dict[str, tf.Tensor]:
        if self.postnet is None or self.residual is None:
            return {"mel": frames}
        valid = tf.sequence_mask(lengths, tf.shape(frames)[1])
        return {"mel": frames + self.residual(self.postnet(frames, valid, training=training))}
