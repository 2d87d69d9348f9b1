from dataclasses import dataclass
from pathlib import Path

import keras
import tensorflow as tf

from tensorflow_tts import extending as tts

ARCHITECTURE = tts.Architecture("plain_tts:Plain", "plain_tts:Trainer", Path(__file__).parent)


@dataclass(frozen=True)
class Settings:
    channels: int = 64


class Plain(tts.AcousticModel):
    architecture, settings_class, controls = "plain", Settings, {"speed": tts.SPEED}

    def __init__(self, settings, spec):
        super().__init__(settings, spec)
        width, symbols, bands = settings.channels, len(spec.symbols), spec.features.bands
        self.symbols = tts.Table("symbols", symbols, width)
        self.speaker = tts.SpeakerTerm(spec.speaker_kind, width)
        self.aligner = tts.Aligner(tts.AlignerSettings(), symbols, spec.speaker_kind, bands)
        self.duration = keras.layers.Conv1D(1, 1, dtype="float32")
        self.decoder = keras.layers.Conv1D(bands, 9, padding="same", dtype="float32")
        for layer in (self.duration, self.decoder):
            layer.build((None, None, width))

    def call(self, ids, speaker):
        tokens = self.speaker(self.symbols(ids), speaker)
        return tokens, self.duration(tokens)[..., 0]

    def infer(self, ids, speaker, speed):
        tokens, logs = self(ids, speaker)
        durations = tts.whole_durations(logs, ids != 0, speed)
        mel = self.decoder(tts.Timing.of(durations).expand(tokens))
        return {"mel": self.denormalize_mel(mel), "durations": durations}


@dataclass(frozen=True)
class Loss(tts.LossWeights):
    mel: float = 1.0
    duration: float = 0.3
    alignment: float = 1.0


@dataclass(frozen=True)
class Run(tts.RunSettings):
    model: Settings = Settings()
    loss: Loss = Loss()


class Trainer(tts.AcousticTrainer):
    settings_class, arrays = Run, ("ids", "mel")

    def compute_losses(self, batch, training, phase):
        aligned, timing, mel, logs = self.follow(batch)
        wanted = tf.math.log1p(tf.cast(aligned.durations, tf.float32))
        return {
            "mel": tts.masked_l1(mel, batch.mel, timing.valid),
            "duration": tts.masked_l1(logs, wanted, batch.ids != 0),
            "alignment": aligned.loss,
            "alignment_score": aligned.score,
        }

    def teacher_forced(self, batch):
        aligned, timing, mel, _ = self.follow(batch)
        return tts.Forced(mel, timing.owners, aligned.score)

    def follow(self, batch):
        text = batch.ids, batch.token_lengths, batch.speaker
        aligned = self.model.aligner(*text, batch.mel, batch.mel_lengths)
        timing = tts.Timing.of(aligned.durations, tf.shape(batch.mel)[1])
        tokens, logs = self.model(batch.ids, batch.speaker)
        return aligned, timing, self.model.decoder(timing.expand(tokens)), logs
