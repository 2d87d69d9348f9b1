"""The first Tacotron: CBHG blocks around a GRU decoder, and a linear spectrogram."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import mel_frequencies
from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.base import Layer, clear_padding, lengths_of
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.embeddings import Speakers, SpeakerTerm, Table
from tensorflow_tts.layers.randomness import dropout
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.models.tacotron.base import TacotronBase, TacotronBaseSettings
from tensorflow_tts.models.tacotron.cbhg import CBHG, CBHGSettings
from tensorflow_tts.models.tacotron.decoder import DecoderSettings, Memory


@dataclass(frozen=True)
class CBHGEncoderSettings(CBHGSettings):
    """The encoder: a symbol table, a pre-net of two layers with `dropout`, and a CBHG block."""

    embedding_channels: int = 256
    dropout: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "embedding_channels")
        require_fraction(self, "dropout")


@dataclass(frozen=True)
class TacotronSettings(TacotronBaseSettings):
    """The first Tacotron's `model` settings."""

    encoder: CBHGEncoderSettings = CBHGEncoderSettings()
    decoder: DecoderSettings = DecoderSettings(units=256, layers=2, cell="gru")
    postnet: CBHGSettings = CBHGSettings(bank=8, projection_channels=256)


class CBHGEncoder(Layer):
    """The first Tacotron's text encoder."""

    def __init__(self, settings: CBHGEncoderSettings, symbols: int, speakers: Speakers) -> None:
        super().__init__()
        self.rate, first, width = settings.dropout, settings.embedding_channels, settings.channels
        self.symbols = Table("symbols", symbols, first)
        self.prenet = [Conv(first, first), Conv(first, width)]
        self.input_speaker = SpeakerTerm(speakers, width)
        self.cbhg = CBHG(settings, width)
        self.output_speaker = SpeakerTerm(speakers, 2 * width, width, dtype="float32")

    def call(
        self, ids: tf.Tensor, valid: tf.Tensor, speaker: tf.Tensor, training: bool = False
    ) -> Memory:
        """Encode int32 `[batch, tokens]` ids, given their boolean mask and the speakers."""
        values = self.symbols(ids)
        for layer in self.prenet:
            values = dropout(tf.nn.relu(layer(values)), self.rate, training)
        values = self.input_speaker(values, speaker)
        values = self.cbhg(values, lengths_of(valid), training=training)
        return Memory(clear_padding(self.output_speaker(values, speaker), valid), valid)


class Tacotron(TacotronBase):
    """Tacotron (arXiv 1703.10135), with Tacotron 2's attention and stop token."""

    architecture = "tacotron"
    settings_class = TacotronSettings
    text_layers = ("encoder",)
    gives = (*TacotronBase.gives, "linear")

    def __init__(self, settings: TacotronSettings, spec: DataSpec, **kwargs: Any) -> None:
        encoder = CBHGEncoder(settings.encoder, len(spec.symbols), spec.speaker_kind)
        super().__init__(settings, spec, encoder, 2 * settings.encoder.channels, **kwargs)
        features = spec.features
        self._interpolation = _bands_to_bins(features)
        # Mel filters have an area of 1 in Hz, so a band is its bins' mean over their spacing.
        self._level = float(np.log(features.sample_rate / features.fft_size))
        self.postnet = CBHG(settings.postnet, features.bands)
        width, bins = 2 * settings.postnet.channels, self._interpolation.shape[1]
        self.linear_head = Conv(width, bins, initializer="zeros", dtype="float32")

    def apply_postnet(
        self, frames: tf.Tensor, lengths: tf.Tensor, training: bool = False
    ) -> dict[str, tf.Tensor]:
        # Starting from the mel's own envelope, the post-net need only learn the detail.
        envelope = tf.matmul(self.denormalize_mel(frames), self._interpolation) + self._level
        detail = self.linear_head(self.postnet(frames, lengths, training=training))
        return {"mel": frames, "linear": envelope + detail}


def _bands_to_bins(features: Features) -> np.ndarray:
    """Return the `[bands, bins]` matrix that interpolates between the bands' centres."""
    hertz = np.fft.rfftfreq(features.fft_size, 1 / features.sample_rate)
    centres = mel_frequencies(features)
    return np.array([np.interp(hertz, centres, row) for row in np.eye(features.bands)], np.float32)
