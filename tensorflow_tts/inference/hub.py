"""Finding the file that a path or a Hugging Face id stands for."""

import os
import re
from pathlib import Path

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.files import PathLike

CONFIG, WEIGHTS, PROCESSOR = "config.yml", "model.h5", "processor.json"

_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SUFFIXES = (".h5", ".hdf5", ".yml", ".yaml", ".json")


def is_hub_id(name: PathLike) -> bool:
    """Whether a name can only be `owner/repository`. A mistyped path must not be sent anywhere."""
    if not isinstance(name, str) or not _ID.fullmatch(name) or name.lower().endswith(_SUFFIXES):
        return False
    return not Path(name).parent.exists()


def locate(name: PathLike, file: str) -> Path:
    """Return `name` if it is a file, or else the `file` of that folder or repository."""
    if is_hub_id(name):
        return _fetch(os.fspath(name), file)
    path = Path(name) / file if Path(name).is_dir() else Path(name)
    if not path.is_file():
        raise StoredError(
            f"{path} does not exist. Give a file, a folder with {file} in it, or a hub id such as "
            "tensorspeech/tts-fastspeech2-ljspeech-en."
        )
    return path


def _fetch(repository: str, file: str) -> Path:
    try:
        import huggingface_hub as hub
    except ImportError:
        raise StoredError(
            f"{repository} is not a path here. To read it as a hub id, run "
            '`pip install "tensorflow-tts[hub]"`.'
        ) from None
    cache = Path.home() / ".cache" / "tensorflow_tts"
    try:
        for folder in (cache, None):
            found = hub.try_to_load_from_cache(repository, file, cache_dir=folder)
            if isinstance(found, str):
                return Path(found)
        return Path(hub.hf_hub_download(repository, file, cache_dir=cache))
    except Exception as error:  # Its errors come from whichever HTTP library it uses.
        reason = str(error).strip().partition("\n")[0]
        raise StoredError(
            f"{repository} is not a path here, and its {file} is neither cached nor available from "
            f"the hub ({reason:.200}). Check the id and the network, or give a local file."
        ) from None
