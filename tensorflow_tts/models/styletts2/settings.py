"""The `model` section of StyleTTS 2. The sizes default to the published ones."""

from dataclasses import dataclass

from tensorflow_tts.core.settings import require, require_fraction, require_positive
from tensorflow_tts.layers.aligner import AlignerSettings
from tensorflow_tts.modeling.source_filter import SourceFilterSettings


@dataclass(frozen=True)
class AlbertSettings:
    """The transformer that reads the text for the predictors.

    Attributes:
        passes: How often its one layer is applied.
        positions: The rows of its position table. Later tokens share the last one.
    """

    embedding_channels: int = 128
    channels: int = 768
    inner_channels: int = 2048
    heads: int = 12
    passes: int = 12
    positions: int = 512

    def __post_init__(self) -> None:
        require_positive(self, *vars(self))
        require(
            self.channels % self.heads == 0,
            f"channels ({self.channels}) must be a multiple of heads ({self.heads}).",
        )


@dataclass(frozen=True)
class AdaINDecoderSettings:
    """The blocks between the text encoder and the generator.

    Attributes:
        blocks: Their number, with the first, and with the last, which doubles the frame rate.
        text_channels: The width of the copy of the text that each later block reads.
        output_channels: The width of the generator's input.
    """

    channels: int = 1024
    blocks: int = 5
    text_channels: int = 64
    output_channels: int = 512

    def __post_init__(self) -> None:
        require_positive(self, *vars(self))
        require(self.blocks >= 2, f"blocks must be 2 or more, not {self.blocks}.")


@dataclass(frozen=True)
class IstftSettings:
    """The inverse-STFT generator. Twice the product of `scales` and `hop` is the features' hop.

    Attributes:
        scales: The upsampling of each stage, which also halves the channels.
        hop: That of the inverse STFT, whose window is four times as long.
        kernels: The width of each of a stage's parallel blocks.
        source_kernels: For each stage, the width of the block that reads the source.
        harmonics: The number of sines in the source.
    """

    scales: tuple[int, ...] = (8, 4)
    hop: int = 4
    kernels: tuple[int, ...] = (3, 7, 11)
    dilations: tuple[int, ...] = (1, 3, 5)
    source_kernels: tuple[int, ...] = (7, 11)
    harmonics: int = 9

    def __post_init__(self) -> None:
        require_positive(self, *vars(self))
        require(
            0 < len(self.scales) == len(self.source_kernels) and min(self.scales) > 1,
            "scales must be 2 or more, and source_kernels needs one width for each of them.",
        )
        require(bool(self.kernels and self.dilations), "kernels and dilations cannot be empty.")


@dataclass(frozen=True)
class ReferenceSettings:
    """The style encoder. Each of its layers halves the length of the reference."""

    channels: int = 512
    layers: int = 4

    def __post_init__(self) -> None:
        require_positive(self, "channels", "layers")


@dataclass(frozen=True)
class StyleTTS2Settings:
    """The architecture.

    Attributes:
        channels: The width of the text encoder and of the predictors.
        style_channels: The width of the acoustic style, and of the prosodic one.
        predictor_layers: The LSTMs that mix the prosodic style into ALBERT's output.
        max_duration: The most frames that a token gets at normal speed.
        voicing: Predict which frames are voiced. Otherwise their pitch is simply 0.
        source_filter: Make audio from a predicted mel, by the source-filter vocoder's network.
            It takes the place of `generator`, which must then be null.
        style_encoder: Takes the styles from a recording. Without it, only speakers have styles.
        style_lengths: Each speaker also has a fixed style for each sentence length up to this.
        style_rate: How many times faster than other weights the speakers' styles learn.
        lead_frames: How long before its predicted frames a token is heard. Kokoro's is 2.
    """

    channels: int = 512
    style_channels: int = 128
    text_layers: int = 3
    text_kernel: int = 5
    predictor_layers: int = 3
    max_duration: int = 50
    voicing: bool = True
    dropout: float = 0.2
    albert: AlbertSettings = AlbertSettings()
    decoder: AdaINDecoderSettings = AdaINDecoderSettings()
    generator: IstftSettings | None = IstftSettings()
    source_filter: SourceFilterSettings | None = None
    style_encoder: ReferenceSettings | None = ReferenceSettings()
    aligner: AlignerSettings = AlignerSettings()
    style_lengths: int = 0
    style_rate: float = 1.0
    lead_frames: int = 0

    def __post_init__(self) -> None:
        require_positive(self, "channels", "style_channels", "text_layers", "text_kernel")
        require_positive(self, "predictor_layers", "max_duration", "style_rate")
        require_positive(self, "style_lengths", "lead_frames", or_zero=True)
        require_fraction(self, "dropout")
        require(self.channels % 2 == 0, f"channels must be even, not {self.channels}.")
        require(
            (self.generator is None) != (self.source_filter is None),
            "generator and source_filter both make the audio. Set exactly one of them to null.",
        )
        if self.generator:
            require(
                self.decoder.output_channels >> len(self.generator.scales) > 0,
                "decoder.output_channels is too small to be halved at each of generator.scales.",
            )
