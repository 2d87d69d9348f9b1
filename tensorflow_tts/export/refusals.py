"""Refusing models that a format cannot hold, before TensorFlow is imported."""

from tensorflow_tts.core.errors import VoiceError, listing
from tensorflow_tts.core.registry import architectures, find_architecture
from tensorflow_tts.export.piper_text import FRONTENDS
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.synthesis.backend import check_pair


def check_fixed_shapes(sources: list[StoredModel]) -> None:
    """Refuse an architecture that has no form with fixed shapes."""
    for source in sources:
        if not find_architecture(source.architecture, source.name).fixed_shapes:
            able = [name for name, each in architectures().items() if each.fixed_shapes]
            raise VoiceError(
                f"{source.name} is a {source.architecture} model, which cannot have fixed shapes. "
                f"Only {listing(able, 20)} can. Leave out --fixed-shapes, or use --format onnx."
            )


def check_piper(sources: list[StoredModel]) -> None:
    """Refuse what is not a whole voice, or reads symbols that Piper cannot make."""
    first = sources[0]
    frontend = check_pair(first).text.resolved().frontend
    if first.role == "acoustic" and len(sources) == 1:
        raise VoiceError(
            f"{first.name} has no vocoder, and a Piper voice must give audio. "
            "Add --vocoder with a trained one."
        )
    if frontend not in FRONTENDS:
        raise VoiceError(
            f"{first.name} has the {frontend} front end, whose symbols Piper cannot make. "
            f"That works only for {listing(FRONTENDS)}. Use --format onnx."
        )
