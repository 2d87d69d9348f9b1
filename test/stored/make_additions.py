"""Write what `format-1/` lacks: `python -m stored.make_additions NEW`, from `test/`.

That is voices and exports of format 2, end-to-end models, and the kinds that came with them. The
weights are random. The result is kept in `additions/`, which is never written again.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import onnxruntime
from support.corpora import make_corpus, speech, write_audio
from support.models import FEATURES, lively_model, sound_of, tiny_spec
from support.training import tiny_config

from tensorflow_tts import Voice
from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.corpus.segmenting.results import CutClip, Omission, Segmentation, write_lists
from tensorflow_tts.export import export, fixed_shapes
from tensorflow_tts.modeling.folder import load_model, save_model
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store import cache
from tensorflow_tts.store.voice import VoiceFolder, write_record
from tensorflow_tts.store.voice_record import SCRATCH, VoiceRecord, clip_checksums
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PUNCTUATION, SPECIALS
from tensorflow_tts.trainers import train

TEXT = "a cab"
PRETRAINED = "piper:xx_XX-tiny-low"

_SYMBOLS = (*SPECIALS, *PUNCTUATION, *"abc")
_STACK = {"channels": 4, "inner_channels": 4, "head_channels": 2}
_VITS = {
    "encoder": _STACK,
    "durations": {"layers": 1, "channels": 4},
    "flow": {"blocks": 1, "channels": 4},
    "posterior": {"layers": 1, "channels": 2},
    "decoder": {"channels": 4},
    "latent_channels": 4,
}
_STYLETTS2 = {
    "channels": 4,
    "style_channels": 2,
    "albert": {"embedding_channels": 2, "channels": 4, "inner_channels": 4},
    "decoder": {"channels": 4, "text_channels": 2, "output_channels": 4},
    "style_encoder": None,
    "style_lengths": 4,
    "aligner": {"channels": 2, "cepstra": 2},
}
_SPEEDYSPEECH = {
    "encoder.channels": 4,
    "decoder.channels": 4,
    "predictor.channels": 4,
    "aligner": None,
}
_RUN = {
    "model": _VITS,
    "discriminator": {"multi_period.channels": [2], "spectral": None},
    "train": {
        "discriminator_start": 0,
        "keep_checkpoints": 1,
        "optimizer.name": "muon",
        "save_discriminator": True,
    },
}


def model_output(folder):
    """Return the audio that an end-to-end model makes of fixed ids."""
    return sound_of(load_model(folder), np.int32([[1, 8, 9, 2]]), np.int32([0]))


def export_output(folder):
    """Return the audio that a voice or an export makes of `TEXT`."""
    if not (folder / "voice.onnx").exists():
        return Voice.load(folder).synthesize(TEXT).audio
    config = json.loads((folder / "voice.onnx.json").read_bytes())
    ids = [each for char in f"^_{'_'.join(TEXT)}_$" for each in config["phoneme_id_map"][char]]
    inputs = {"input": np.int64([ids]), "input_lengths": np.int64([len(ids)])}
    inputs |= {"scales": np.float32([0, 1, 0]), "sid": np.int64([1])}
    return onnxruntime.InferenceSession(folder / "voice.onnx").run(["output"], inputs)[0]


def write_voice(folder, scratch):
    """Write a dump, an end-to-end run, a voice, and the records that go with a voice."""
    corpus = make_corpus(scratch / "corpus", ["a cab", "bac"], rate=8000)
    text = {"frontend": "piper-text", "symbol_map": {"k": "c"}}
    overrides = {"features": to_dict(FEATURES), "text": text, "loudness.enabled": True}
    dump = preprocess(corpus, folder / "dump", overrides=overrides)
    run = train(tiny_config(scratch, "vits", _RUN), dump.path, folder / "run", steps=1).path

    voice = VoiceFolder(folder / "voice")
    model = shutil.copytree(run / "model", voice.path / "end_to_end")
    save_model(lively_model("vits", load_model(model).spec, _VITS), model)
    export(voice.path, voice.path / "tflite")
    record = VoiceRecord(SCRATCH, False, clip_checksums(dump))
    write_record(voice.path, record)
    voice.begin(record, None)
    for name in ("tensorboard", "samples", "best", "model"):
        shutil.rmtree(run / name, ignore_errors=True)

    # A cached voice is those same two folders, so only its record is kept.
    os.environ[cache.CACHE_VARIABLE] = str(scratch)
    with cache.preparing(PRETRAINED) as work:
        shutil.copytree(voice.path, work / "new", ignore=shutil.ignore_patterns("voice.yaml"))
        cache.commit(cache.CachedVoice(PRETRAINED, "no licence"), work / "new")
    (folder / "cached").mkdir()
    shutil.copy(cache.entry_path(PRETRAINED) / cache.RECORD, folder / "cached")


def write_exports(folder, scratch):
    spec, voice = tiny_spec(text=TextSettings("characters"), symbols=_SYMBOLS), scratch / "voice"
    save_model(lively_model("speedyspeech", spec, _SPEEDYSPEECH), voice / "acoustic")
    save_model(lively_model("melgan", spec, {"channels": 8, "stacks": 1}), voice / "vocoder")
    for name in ("onnx", "piper"):
        export(voice, folder / name, format=name)
    # One size for each stage keeps the files small.
    with mock.patch.multiple(
        fixed_shapes,
        token_sizes=lambda _: (48,),
        frame_sizes=lambda _: (80,),
        audio_sizes=lambda context: (2 * context + 24,),
    ):
        export(voice, folder / "fixed-shapes", fixed_shapes=True)


def write_segments(folder):
    write_audio(folder / "wavs" / "talk-0001.wav", speech("a", 8000, silence=0), 8000)
    clips = [CutClip("talk-0001", "talk.wav", 0.5, 0.56, "a", False)]
    left_out = [Omission("talk.wav", 1.0, 2.0, "misread", "a cab", "a cat")]
    result = Segmentation(Path("segments"), "en", 2.0, clips, left_out)
    write_lists(result, [Path("talk.wav")], folder, byte_order_mark=False)


def main(folder, scratch):
    folder.mkdir()
    # Checksums cover text files too, so git must not change their line ends.
    (folder / ".gitattributes").write_text("* -text\n")
    spec = tiny_spec(text=TextSettings("kokoro"), symbols=_SYMBOLS)
    save_model(lively_model("styletts2", spec, _STYLETTS2), folder / "styletts2")
    write_segments(folder / "segments")
    write_exports(folder / "exports", scratch)
    write_voice(folder, scratch)
    models, exports = (folder / "styletts2", folder / "voice" / "end_to_end"), folder / "exports"
    expected = {path.name: model_output(path) for path in models}
    expected |= {path.name: export_output(path) for path in (folder / "voice", *exports.iterdir())}
    np.savez(folder / "expected.npz", **expected)
    for lock in folder.rglob(".*lock"):
        lock.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
