"""`preprocess`: the steps from a corpus to a finished dump."""

import contextlib
import dataclasses
import functools
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.audio.spectra import mel_filters
from tensorflow_tts.core.files import PathLike, as_paths
from tensorflow_tts.core.parallel import ordered_map
from tensorflow_tts.core.progress import progress
from tensorflow_tts.core.settings import require
from tensorflow_tts.corpus.base_model import log_additions
from tensorflow_tts.corpus.embeddings import read_embeddings
from tensorflow_tts.corpus.overview import validate_corpus
from tensorflow_tts.corpus.reading import read_corpora
from tensorflow_tts.corpus.rows import Row, Skip
from tensorflow_tts.corpus.settings import PrepareSettings, load_settings
from tensorflow_tts.corpus.validation import validate_text
from tensorflow_tts.preprocessing.durations import add_timings
from tensorflow_tts.preprocessing.extraction import AUDIO_ARRAYS, ClipJob, ExtractedClip, extract
from tensorflow_tts.preprocessing.normalization import normalize_dump
from tensorflow_tts.preprocessing.split import held_out
from tensorflow_tts.store import dump_writing as files
from tensorflow_tts.store.dump import (
    ARRAYS,
    Clip,
    Dump,
    DumpInfo,
    Split,
    array_name,
)
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.store.vocabulary import extend_speakers
from tensorflow_tts.text.frontends import Frontend, make_frontend
from tensorflow_tts.text.symbols import SymbolTable

_log = logging.getLogger(__name__)


def preprocess(
    corpora: PathLike | Sequence[PathLike],
    dump: PathLike,
    *,
    config: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    like: PathLike | None = None,
    durations: PathLike | None = None,
    workers: int | None = None,
) -> Dump:
    """Turn recordings and their transcripts into a dump of features.

    Args:
        corpora: One corpus or several.
        dump: A new or empty folder, or an earlier dump, which is finished or brought up to date.
        config: A YAML file of settings.
        overrides: Settings by dotted key, such as `{"features.bands": 64}`. They win over `config`.
        like: A model to fine-tune, whose features, front end, symbols and speakers to keep.
        durations: A folder of TextGrids or `<id>-durations.npy` files.
        workers: Number of processes. The default is one for each core.

    Raises:
        InputError: The settings, the corpus, the durations or the folder cannot be used.
    """
    base = None if like is None else StoredModel.find(like)
    settings = load_settings(config, overrides, base)
    roots = as_paths(corpora)
    return prepare(roots, Path(dump), settings, base=base, durations=durations, workers=workers)


def prepare(
    roots: Sequence[Path],
    folder: Path,
    settings: PrepareSettings,
    *,
    base: StoredModel | None = None,
    durations: PathLike | None = None,
    workers: int | None = None,
    frontend: Frontend | None = None,
    choose_valid: Callable[[Mapping[str, str], float], set[str]] = held_out,
) -> Dump:
    """Do the work of `preprocess`. `choose_valid` gets each id's speaker, in the rows' order."""
    mel_filters(settings.features)  # Refuses empty bands.
    require(workers is None or workers > 0, f"--workers must be 1 or more, not {workers}.")
    files.check_destination(folder, roots if durations is None else [*roots, Path(durations)])
    frontend = frontend or make_frontend(settings.text)
    listing = read_corpora(roots, settings)

    # Every transcript and duration file is validated before an earlier dump is touched.
    skipped = list(listing.skipped)
    jobs = list(_pronounce(listing.rows, frontend, skipped))
    if durations is not None and jobs:
        jobs, untimed = add_timings(jobs, Path(durations), frontend, settings.corpus)
        skipped += untimed
    if not jobs:
        validate_corpus([], skipped, settings)
    embeddings = {}
    if settings.speaker_embeddings is not None:
        owners = {job.row.id: job.row.speaker for job in jobs}
        embeddings = read_embeddings(Path(settings.speaker_embeddings), owners)

    with files.unfinished(folder):
        kept = list(_extract(folder, jobs, settings, workers, skipped))
        skipped.sort(key=lambda skip: (skip.file, skip.line))
        files.write_skipped(folder, map(dataclasses.astuple, skipped))
        validate_corpus([(item.row, item.facts) for item in kept], skipped, settings)
        speakers = {item.row.id: item.row.speaker for item in kept}
        info = _describe(kept, frontend, settings, base)
        info = dataclasses.replace(info, speaker_embeddings=embeddings)
        _finish(folder, kept, info, choose_valid(speakers, settings.valid_fraction))
        if skipped:
            _log.info("The %d skipped rows are in %s.", len(skipped), folder / files.SKIPPED)
        return Dump.open(folder)


def _pronounce(rows: Sequence[Row], frontend: Frontend, skipped: list[Skip]) -> Iterator[ClipJob]:
    for row in progress(rows, desc="text", unit="row", delay=2):
        result = validate_text(row, frontend)
        if isinstance(result, Skip):
            skipped.append(result)
        else:
            # Word spans are most of a pronunciation's size, and a dump has no use for them.
            yield ClipJob(row, dataclasses.replace(result, words=()))


def _extract(
    folder: Path,
    jobs: Sequence[ClipJob],
    settings: PrepareSettings,
    workers: int | None,
    skipped: list[Skip],
) -> Iterator[ExtractedClip]:
    digests = files.read_journal(folder)
    resumed = (dataclasses.replace(job, digest=digests.get(job.row.id)) for job in jobs)
    work = functools.partial(extract, folder, settings)
    reused = 0
    with contextlib.closing(ordered_map(work, resumed, workers=workers, chunk_size=8)) as results:
        for result in progress(results, total=len(jobs), desc="features", unit="clip"):
            if isinstance(result, Skip):
                skipped.append(result)
                continue
            if not result.reused:
                files.append_journal(folder, result.row.id, result.digest)
            reused += result.reused
            yield result
    if reused:
        _log.info("The features of %d clips were already up to date.", reused)


def _describe(
    kept: Sequence[ExtractedClip],
    frontend: Frontend,
    settings: PrepareSettings,
    base: StoredModel | None,
) -> DumpInfo:
    """Number the symbols and speakers, after those of the base if there is one."""
    tokens = {token for item in kept for token in item.tokens}
    # An old project's front end passes on letters that its table lacks.
    symbols = tuple(dict.fromkeys([*SymbolTable.build(frontend, tokens).symbols, *sorted(tokens)]))
    speakers = tuple(sorted({item.row.speaker for item in kept}))
    if base is not None:
        # Another front end's whole inventory may turn up in synthesis.
        known = base.vocabulary
        same = known is not None and known.text.frontend == frontend.settings.frontend
        wanted = sorted(tokens) if same else symbols
        log_additions(base, wanted, speakers)
        if known is not None:
            symbols = tuple(dict.fromkeys([*known.symbols, *wanted]))
            speakers = extend_speakers(known.speakers, speakers)
    return DumpInfo(
        frontend.settings,
        symbols,
        speakers,
        features=settings.features,
        has_durations=kept[0].durations is not None,
    )


def _finish(folder: Path, kept: Iterable[ExtractedClip], info: DumpInfo, valid: set[str]) -> None:
    """Write all that depends on the corpus as a whole, and the dump's description last."""
    # In the order of ids, the manifest and the sums do not depend on the order of rows.
    items = sorted(kept, key=lambda item: item.row.id)
    table = SymbolTable(info.symbols)
    clips = [
        _store_clip(folder, item, "valid" if item.row.id in valid else "train", table)
        for item in progress(items, desc="tokens", unit="clip", delay=2)
    ]
    normalize_dump(folder, clips, info.features)
    # Predicted mels belong to the clips and statistics as they were.
    stale = {"predicted_mel"} if info.has_durations else {"predicted_mel", "durations"}
    files.remove_stale(folder, clips, set(ARRAYS) - stale)
    files.write_journal(folder, {item.row.id: item.digest for item in items})
    files.write_manifest(folder, clips)
    files.write_info(folder, info)


def _store_clip(folder: Path, item: ExtractedClip, split: Split, table: SymbolTable) -> Clip:
    """Move a clip's arrays to its split, and add its token ids and durations."""
    row = item.row
    if split != item.split:
        for array in AUDIO_ARRAYS:
            target = folder / array_name(split, row.id, array)
            target.parent.mkdir(parents=True, exist_ok=True)
            (folder / array_name(item.split, row.id, array)).replace(target)
    ids = np.array(table.encode(item.tokens))
    files.store_array(folder / array_name(split, row.id, "ids"), ids)
    if item.durations is not None:
        files.store_array(folder / array_name(split, row.id, "durations"), item.durations)
    return Clip(row.id, split, row.speaker, row.text, item.frames, len(ids), item.source_crc32)
