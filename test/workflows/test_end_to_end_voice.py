"""`make-voice` from an end-to-end base. The model is tiny, and really trains."""

import pytest
from support.corpora import SENTENCES, make_corpus
from support.models import FEATURES, lively_model
from support.training import assert_same, checkpoint

from tensorflow_tts import Voice
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.workflows import make_voice
from tensorflow_tts.workflows.voice_scoring import Scored

QUICK = {"train.batch_size": 2, "valid_fraction": 0.3, "train.steps": 2}


class Stop(Exception):
    pass


@pytest.mark.slow
def test_an_imported_voice_is_tuned_exported_and_trained_further(tmp_path, monkeypatch):
    save_model(lively_model("vits", changes={"posterior": None}), tmp_path / "base")
    corpus = make_corpus(tmp_path / "corpus", SENTENCES[:5], rate=FEATURES.sample_rate)
    voice, first = tmp_path / "voice", QUICK | {"train.posterior_steps": 2}
    # Two steps teach nothing, so chance would decide whether their result is kept.
    monkeypatch.setattr(Scored, "is_worse_than", lambda *_: False)
    made = make_voice(corpus, voice, base=tmp_path / "base", minutes=10, overrides=first)

    assert {path.name for path in voice.iterdir()} == {
        "end_to_end",
        "tflite",
        "samples",
        "voice.yaml",
    }
    assert made.has_vocoder and (voice / "end_to_end" / "discriminator.safetensors").is_file()
    assert Voice.load(voice).speakers == ("default",)
    assert Voice.load(voice).synthesize("Hello.").audio.any()

    def stop(*_, **__):
        raise Stop

    monkeypatch.setattr("tensorflow_tts.trainers.setup.TrainingSetup.check_memory", lambda *_: None)
    monkeypatch.setattr("tensorflow_tts.trainers.validation.Validator.validate", lambda *_: None)
    monkeypatch.setattr("tensorflow_tts.trainers.step.TrainStep.__call__", stop)
    with pytest.raises(Stop):
        make_voice(corpus, voice, minutes=10, overrides=QUICK)
    started = checkpoint(tmp_path / "voice.work" / "end_to_end-2", 0).items()
    own = {name.removeprefix("model/"): value for name, value in started if name[:6] == "model/"}
    assert_same(own, StoredModel.find(voice).weights())
