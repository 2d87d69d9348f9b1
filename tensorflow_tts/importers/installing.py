"""The first use of a pretrained voice: download it, convert it and put it in the cache."""

import logging
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.core.progress import progress
from tensorflow_tts.importers import catalogue, converting
from tensorflow_tts.importers.catalogue import PiperCatalogue, PiperVoice
from tensorflow_tts.importers.hub_files import Repository
from tensorflow_tts.importers.piper_config import PiperConfig
from tensorflow_tts.store.cache import KOKORO, CachedVoice, commit, find_cached, preparing

# What the `pretrained` extra installs.
_MODULES = ("huggingface_hub", "onnx", "onnxruntime", "espeakng_loader")
_PARALLEL_DOWNLOADS = 8

# Takes a working folder. Returns the ONNX file, and for Kokoro the folder of its speakers.
Download = Callable[[Path], tuple[Path, Path | None]]

_log = logging.getLogger(__name__)


def install_voice(name: str) -> Path:
    """Return the cache's folder for `kokoro` or `piper:NAME`, after making or mending it."""
    _require_packages(name)
    voice, download = _look_up(name)
    with preparing(voice.name) as work:
        # The process that we waited for may have done the work.
        if find_cached(voice.name) == voice.path:
            return voice.path
        if voice.path.exists():
            _log.warning(f"{voice.path} is damaged or was changed, so it is made again.")
        _log.info(f"Fetching {voice.name}. Its licence is at {voice.licence}")
        onnx, speakers = download(work)
        _log.info(f"Converting {voice.name} to TFLite. This is done only once.")
        converting.convert(voice.name, onnx, speakers, work / "voice")
        commit(voice, work / "voice")
    _log.info(f"{voice.name} is ready, in {voice.path}.")
    return voice.path


def _require_packages(name: str) -> None:
    if missing := [module for module in ("tensorflow", *_MODULES) if not find_spec(module)]:
        names = ", ".join(missing).replace("tensorflow", "TensorFlow")
        raise VoiceError(
            f"{name} is not in the cache, or is damaged there. Preparing it needs {names}. "
            'Run `pip install "tensorflow-tts[pretrained]"`.'
        )


def _look_up(name: str) -> tuple[CachedVoice, Download]:
    if name == KOKORO:
        repository = Repository(catalogue.KOKORO_REPOSITORY, catalogue.KOKORO_INDEX)
        voice = CachedVoice(KOKORO, repository.page("README.md"))
        return voice, partial(_download_kokoro, repository)
    piper = PiperCatalogue()
    found = piper.find(name)
    voice = CachedVoice(found.name, found.licence, found.aliases)
    return voice, lambda _work: (_download_piper(piper.repository, found), None)


def _download_piper(repository: Repository, voice: PiperVoice) -> Path:
    # The small file comes first, since it may show that the large one is of no use.
    PiperConfig.read(repository.fetch(voice.config))
    return repository.fetch(voice.model, shown=True)


def _download_kokoro(repository: Repository, work: Path) -> tuple[Path, Path]:
    if not catalogue.read_object(repository.index()):
        repository.index(again=True)
    # The hub's own folder may hold other files, which would become speakers too.
    speakers, files = work / "speakers", catalogue.KOKORO_SPEAKER_FILES
    speakers.mkdir()
    pool = ThreadPoolExecutor(_PARALLEL_DOWNLOADS)
    try:
        fetched = pool.map(repository.fetch, files)
        for path in progress(fetched, total=len(files), desc="Speakers", delay=1):
            shutil.copyfile(path, speakers / path.name)
    finally:
        pool.shutdown(cancel_futures=True)
    return repository.fetch(catalogue.KOKORO_MODEL, shown=True), speakers
