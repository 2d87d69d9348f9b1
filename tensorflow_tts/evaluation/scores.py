"""The scores of sentences, and of a voice over all of them."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

_WORST = 5


@dataclass(frozen=True)
class SentenceScore:
    """One sentence. What could not be measured is None.

    Attributes:
        seconds: The length of its speech.
        compute_seconds: The time taken to make it.
        words: The number of words in the normalised text, against which `word_errors` is counted.
    """

    id: str
    text: str
    seconds: float
    compute_seconds: float
    distortion: float | None = None
    pitch_error: float | None = None
    duration_error: float | None = None
    heard: str | None = None
    words: int | None = None
    word_errors: int | None = None
    quality: float | None = None
    likeness: float | None = None


@dataclass(frozen=True)
class Evaluation:
    """A voice's scores. What was not measured is None.

    Attributes:
        size: Bytes of the models that were run.
        real_time_factor: Seconds of computation for each second of speech.
        distortion: Mel-cepstral distortion in dB.
        pitch_error: In cents.
        duration_error: As a share of a recording's length.
        quality: The predicted mean opinion score, from 1 to 5.
        likeness: The cosine between the speech's speaker vector and that of the recordings.
    """

    size: int
    real_time_factor: float
    distortion: float | None
    pitch_error: float | None
    duration_error: float | None
    word_error_rate: float | None
    quality: float | None
    likeness: float | None
    sentences: tuple[SentenceScore, ...]

    @classmethod
    def of(cls, sentences: Sequence[SentenceScore], size: int) -> "Evaluation":
        """Average the scores of sentences."""

        def known(name: str) -> list[float]:
            return [value for each in sentences if (value := getattr(each, name)) is not None]

        def mean(name: str) -> float | None:
            return statistics.fmean(known(name)) if known(name) else None

        speed, count = sum(known("compute_seconds")) / sum(known("seconds")), sum(known("words"))
        errors = sum(known("word_errors")) / count if count else None
        return cls(
            size=size,
            real_time_factor=speed,
            distortion=mean("distortion"),
            pitch_error=mean("pitch_error"),
            duration_error=mean("duration_error"),
            word_error_rate=errors,
            quality=mean("quality"),
            likeness=mean("likeness"),
            sentences=tuple(sentences),
        )

    def summary(self) -> str:
        """Return the scores and the worst sentences, for a person to read."""
        rows = [
            ("Sentences", len(self.sentences), "{}"),
            ("Size", self.size / 1e6, "{:.1f} MB"),
            ("Real-time factor", self.real_time_factor, "{:.3f}"),
            ("Mel-cepstral distortion", self.distortion, "{:.2f} dB"),
            ("Pitch error", self.pitch_error, "{:.0f} cents"),
            ("Duration error", self.duration_error, "{:.1%}"),
            ("Word error rate", self.word_error_rate, "{:.1%}"),
            ("Predicted quality", self.quality, "{:.2f} of 5"),
            ("Speaker likeness", self.likeness, "{:.3f}"),
        ]
        lines = [
            f"{name:<25}{form.format(value)}" for name, value, form in rows if value is not None
        ]
        wrong = [each for each in self.sentences if each.word_errors]
        wrong.sort(key=lambda each: (each.word_errors or 0) / (each.words or 1), reverse=True)
        if wrong:
            lines.append("\nThe worst sentences:")
        for each in wrong[:_WORST]:
            lines += [each.id, f"  said:  {each.text}", f"  heard: {each.heard}"]
        return "\n".join(lines)
