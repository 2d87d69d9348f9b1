"""Files from a repository on the Hugging Face hub, checked, and kept in the hub's own cache."""

import hashlib
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.progress import progress

_BAR_OPTIONS = ("desc", "total", "initial", "unit", "unit_scale", "position", "bar_format")


@dataclass(frozen=True)
class HubFile:
    """A file's path in its repository, with its size and checksum where those are known."""

    path: str
    size: int | None = None
    md5: str | None = None

    def matches(self, local: Path) -> bool:
        """Whether a local file is a whole and true copy."""
        if self.size is not None and local.stat().st_size != self.size:
            return False
        if self.md5 is not None:
            return _digest(local, "md5") == self.md5
        # The hub's cache names a large file after its checksum, and links to it.
        blob = local.resolve().name
        is_named = local.is_symlink() and re.fullmatch("[0-9a-f]{64}", blob)
        return not is_named or _digest(local, "sha256") == blob


class Repository:
    """The main branch of a repository, or what the hub's cache has of it.

    Attributes:
        offline: Why the hub cannot be reached, or None if it can.
    """

    def __init__(self, name: str, index: str) -> None:
        """Ask the hub once for `index`, a small file that the repository is sure to have."""
        import huggingface_hub

        self._hub: Any = huggingface_hub
        self._name, self._index = name, index
        self.offline: str | None = None
        # A download would retry for half a minute, or fall back on the cache without a word.
        try:
            self._hub.get_hf_file_metadata(self._hub.hf_hub_url(name, index))
        except Exception as error:  # Its errors come from whichever HTTP library it uses.
            is_chosen = self._hub.constants.HF_HUB_OFFLINE
            self.offline = "HF_HUB_OFFLINE is set" if is_chosen else _reason(error)

    def page(self, path: str) -> str:
        """Return the address at which a person can read a file."""
        return f"{self._hub.constants.ENDPOINT}/{self._name}/blob/main/{quote(path)}"

    def index(self, *, again: bool = False) -> Path:
        """Return the newest copy of the index. Later files then come from the same commit."""
        cached = self._cached(self._index) if self.offline and not again else None
        return cached or self._download(self._index, again=again, shown=False)

    def fetch(self, file: HubFile, *, shown: bool = False) -> Path:
        """Return a checked copy of a file. A damaged one is downloaded once more."""
        local = self._cached(file.path) or self._download(file.path, again=False, shown=shown)
        if file.matches(local):
            return local
        if self.offline:
            raise StoredError(
                f"{local} is damaged, and the hub cannot be reached ({self.offline}). "
                "Run this again when it can."
            )
        local = self._download(file.path, again=True, shown=shown)
        if not file.matches(local):
            raise StoredError(
                f"{file.path} was downloaded again from {self._name}, and still does not have the "
                "size and checksum that are published for it. Try later, or on another network."
            )
        return local

    def _cached(self, path: str) -> Path | None:
        found = self._hub.try_to_load_from_cache(self._name, path)
        return Path(found) if isinstance(found, str) else None

    def _download(self, path: str, *, again: bool, shown: bool) -> Path:
        if self.offline:
            raise StoredError(
                f"The hub's cache has no usable {path} of {self._name}, and the hub cannot be "
                f"reached ({self.offline}). Run this once with a network."
            )
        options = {"force_download": again, "tqdm_class": partial(_bar, shown)}
        try:
            return Path(self._hub.hf_hub_download(self._name, path, **options))
        except Exception as error:
            raise StoredError(
                f"Cannot download {path} from {self._name} ({_reason(error)}). Check the network "
                "and the free space, or get the files another way for `tensorflow-tts import`."
            ) from None


def _bar(shown: bool, **options: Any) -> Any:
    return progress(wanted=shown, **{key: options[key] for key in _BAR_OPTIONS if key in options})


def _reason(error: BaseException) -> str:
    """Describe a failed request. The hub's library wraps a refusal in advice on connections."""
    for each in (error, error.__cause__):
        if status := getattr(getattr(each, "response", None), "status_code", None):
            return f"the server answered with status {status}"
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def _digest(path: Path, algorithm: str) -> str:
    digest = hashlib.new(algorithm, usedforsecurity=False)
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
