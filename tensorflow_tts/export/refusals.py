"""Refusing models that a format cannot hold, before TensorFlow is imported."""

from tensorflow_tts.core.errors import VoiceError, listing
from tensorflow_tts.core.registry import architectures, find_architecture
from tensorflow_tts.store.model import StoredModel


def check_fixed_shapes(sources: list[StoredModel]) -> None:
    """Refuse an architecture that has no form with fixed shapes."""
    for source in sources:
        if not find_architecture(source.architecture, source.name).fixed_shapes:
            able = [name for name, each in architectures().items() if each.fixed_shapes]
            raise VoiceError(
                f"{source.name} is a {source.architecture} model, which cannot have fixed shapes. "
                f"Only {listing(able, 20)} can. Leave out --fixed-shapes, or use --format onnx."
            )
