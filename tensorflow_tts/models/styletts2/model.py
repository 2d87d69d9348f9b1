"""StyleTTS 2: a style vector steers the prosody predictors, the decoder and the generator."""

import math
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.controls import PITCH, SPEED
from tensorflow_tts.core.settings import require
from tensorflow_tts.layers.aligner import Aligner
from tensorflow_tts.layers.base import lengths_of
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.durations import Timing
from tensorflow_tts.modeling.base import DataSpec, EndToEndModel
from tensorflow_tts.modeling.source_filter import SourceFilter
from tensorflow_tts.models.styletts2.adain import regroup
from tensorflow_tts.models.styletts2.decoder import AdaINDecoder
from tensorflow_tts.models.styletts2.early_timing import EarlyTiming
from tensorflow_tts.models.styletts2.generator import IstftGenerator
from tensorflow_tts.models.styletts2.predictors import (
    UNVOICED,
    Curves,
    ProsodyPredictor,
    expected_frames,
)
from tensorflow_tts.models.styletts2.settings import StyleTTS2Settings
from tensorflow_tts.models.styletts2.source import HarmonicSource
from tensorflow_tts.models.styletts2.styles import ReferenceEncoder, SpeakerStyles
from tensorflow_tts.models.styletts2.text import Albert, PhonemeEncoder
from tensorflow_tts.text.frontends import frontend_class

Tensors = dict[str, tf.Tensor]


@dataclass(frozen=True)
class Prosody:
    """The frames of each token, and the pitch and energy over them."""

    timing: Timing
    curves: Curves


class StyleTTS2(EndToEndModel):
    """StyleTTS 2 (arXiv 2306.07691), without style diffusion.

    `encode` runs everything at the frame rate, and `decode` is the generator alone.
    """

    architecture = "styletts2"
    settings_class = StyleTTS2Settings
    text_layers = ("encoder", "albert")
    controls = MappingProxyType({"speed": SPEED, "pitch": PITCH})

    def __init__(self, settings: StyleTTS2Settings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        symbols, features, style = len(spec.symbols), spec.features, settings.style_channels
        self._ends_with_padding = frontend_class(spec.text).writes_padding
        self.early_timing = EarlyTiming(settings.lead_frames, spec.symbols)
        self.speakers = SpeakerStyles(settings, spec)
        self.encoder = PhonemeEncoder(settings, symbols)
        self.albert = Albert(settings.albert, symbols, settings.channels)
        self.predictor = ProsodyPredictor(settings)
        self.decoder = AdaINDecoder(settings)
        self.aligner = Aligner(settings.aligner, symbols, spec.speaker_kind, features.bands)
        self.style_encoder = self.source = self.generator = None
        self.mel_head = self.source_filter = None
        if settings.style_encoder:
            self.style_encoder = ReferenceEncoder(settings.style_encoder, features.bands, 2 * style)
        if own := settings.generator:
            step = math.prod(own.scales) * own.hop
            require(
                2 * step == features.hop,
                f"model.generator.scales {list(own.scales)} and model.generator.hop ({own.hop}) "
                f"multiply to {step}, but the features have a hop of {features.hop}. "
                "Choose values that multiply to half the hop.",
            )
            self.source = HarmonicSource(own.harmonics, step, own.hop, features.sample_rate)
            self.generator = IstftGenerator(own, settings.decoder.output_channels, style)
            # The source's phase sums the pitch of all earlier frames, and so its rounding too.
            self.tolerances = MappingProxyType({"source": 0.2})
        elif settings.source_filter:
            inputs = 2 * settings.decoder.output_channels
            self.mel_head = Conv(inputs, features.bands, dtype="float32")
            self.source_filter = SourceFilter(settings.source_filter, spec)

    @property
    def context_frames(self) -> int | None:
        return None if self.source_filter is None else self.source_filter.context_frames

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        shapes: dict[str, list[int | None]] = {}
        if self.speakers.table is not None:
            shapes["blend"] = [1, len(self.spec.speakers)]
        if self.style_encoder is not None:
            shapes |= {"style": [1, None, self.spec.features.bands], "style_strength": [1]}
        return super().input_specs() | _specs(shapes)

    def decoder_specs(self) -> dict[str, tf.TensorSpec]:
        if self.source_filter is not None:
            specs = self.source_filter.input_specs()
            return _specs({"latent": specs.pop("mel").shape}) | specs
        assert self.source is not None
        return _specs(
            {
                "latent": [1, None, 2 * self.settings.decoder.output_channels],
                "source": [1, None, self.source.width],
                "acoustic_style": [1, self.settings.style_channels],
            }
        )

    def token_mask(self, ids: tf.Tensor) -> tf.Tensor:
        """Mark all tokens up to the last that is not 0, and the 0 that Kokoro's front end adds."""
        places = tf.range(tf.shape(ids)[1])
        last = tf.reduce_max(tf.minimum(ids, 1) * places, 1, keepdims=True)
        return places <= last + int(self._ends_with_padding)

    def speaker_style(
        self, speaker: tf.Tensor, valid: tf.Tensor, blend: tf.Tensor | None = None
    ) -> tf.Tensor:
        """Return the speakers' styles for sentences with this token mask."""
        return self.speakers(speaker, lengths_of(valid) - 2, blend)

    def predict_prosody(
        self, ids: tf.Tensor, style: tf.Tensor, speed: tf.Tensor, pitch: tf.Tensor
    ) -> Prosody:
        """Predict from a prosodic style, at `[batch]` speeds and shifts in semitones."""
        valid = self.token_mask(ids)
        tokens = self.predictor(self.albert(ids, valid), style, valid)
        frames = expected_frames(self.predictor.duration_logits(tokens, valid, False))
        durations = tf.maximum(tf.cast(tf.round(frames / speed[:, None]), tf.int32), 1)
        timing = Timing.of(durations * tf.cast(valid, tf.int32))
        f0, energy, voicing = self.predictor.curves(tokens, style, timing, False)
        if voicing is not None:
            f0 = tf.where(voicing > 0, tf.maximum(f0, 4 * UNVOICED), 0.0)
        f0 = tf.where(f0 > UNVOICED, f0 * 2 ** (pitch[:, None] / 12), f0)
        return Prosody(timing, Curves(f0, energy))

    def call(
        self, ids: tf.Tensor, style: tf.Tensor, *, prosody: Prosody, training: bool = False
    ) -> tf.Tensor:
        """Return the `latent` frames of `[batch, tokens]`, in an acoustic style.

        They are the decoder's output, or for `source_filter` the normalised mel made of that.
        """
        timing, curves = prosody.timing, prosody.curves
        text = timing.expand(self.encoder(ids, self.token_mask(ids), training=training))
        latent = self.decoder(text, curves.f0, curves.energy, style, timing.valid)
        return latent if self.mel_head is None else self.mel_head(latent)

    def generator_inputs(self, latent: tf.Tensor, f0: tf.Tensor, style: tf.Tensor) -> Tensors:
        """Return the arguments of `decode` and each frame's `f0`, given the pitch of each step."""
        pairs = regroup(f0, -1, 2)
        voiced = tf.reduce_min(pairs, -1) > UNVOICED
        frames = {"latent": latent, "f0": tf.where(voiced, tf.reduce_mean(pairs, -1), 0.0)}
        if self.source is None:
            return frames
        return frames | {"source": self.source(f0), "acoustic_style": style}

    def encode(
        self,
        ids: tf.Tensor,
        speaker: tf.Tensor,
        speed: tf.Tensor,
        pitch: tf.Tensor,
        blend: tf.Tensor | None = None,
        style: tf.Tensor | None = None,
        style_strength: tf.Tensor | None = None,
    ) -> Tensors:
        vector = self.speaker_style(speaker, self.token_mask(ids), blend)
        if self.style_encoder is not None and style is not None and style_strength is not None:
            lengths = tf.fill(tf.shape(style)[:1], tf.shape(style)[1])
            heard = self.style_encoder(self.normalize_mel(style), lengths)
            vector += style_strength[:, None] * (heard - vector)
        acoustic, prosodic = tf.split(vector, 2, -1)
        prosody = self.predict_prosody(ids, prosodic, speed, pitch)
        durations = self.early_timing.heard(prosody.timing.durations, ids)
        latent = self(ids, acoustic, prosody=prosody)
        return self.generator_inputs(latent, prosody.curves.f0, acoustic) | {"durations": durations}

    def decode(self, latent: tf.Tensor, training: bool = False, **inputs: Any) -> Tensors:
        if self.source_filter is not None:
            return self.source_filter(latent, **inputs, training=training)
        assert self.generator is not None and self.source is not None
        source = self.source.polar(inputs["source"])
        return {"audio": self.generator(latent, source, inputs["acoustic_style"])}

    def infer(self, **inputs: Any) -> Tensors:
        encoded = self.encode(**inputs)
        durations = encoded.pop("durations")
        return self.decode(**encoded) | {"durations": durations}


def _specs(shapes: dict[str, Any]) -> dict[str, tf.TensorSpec]:
    return {name: tf.TensorSpec(shape, tf.float32, name) for name, shape in shapes.items()}
