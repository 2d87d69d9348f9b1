"""Kokoro-82M on ONNX Runtime, reading the tokens of our English front end.

The teacher is given the student's own phones, so its speech never disagrees with the transcript.
"""

import json
import re
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

from tensorflow_tts.text.tokens import PUNCTUATION, Pronunciation

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
SAMPLE_RATE = 24_000

# Kokoro writes each diphthong as one capital. The consonants not listed are their own letter.
_SYMBOLS = {
    "AA": "ɑ", "AE": "æ", "AH": "ʌ", "AH0": "ə", "AO": "ɔ", "AW": "W", "AY": "I", "EH": "ɛ",
    "ER": "ɜɹ", "ER0": "əɹ", "EY": "A", "IH": "ɪ", "IY": "i", "OW": "O", "OY": "Y", "UH": "ʊ",
    "UW": "u", "CH": "ʧ", "DH": "ð", "G": "ɡ", "HH": "h", "JH": "ʤ", "NG": "ŋ", "R": "ɹ",
    "SH": "ʃ", "TH": "θ", "Y": "j", "ZH": "ʒ",
}  # fmt: skip
_STRESS = {"1": "ˈ", "2": "ˌ"}
# CMUdict stresses these words as if they stood alone. In a sentence they have none, or little.
_UNSTRESSED = re.compile(
    "am|are|as|at|be|been|by|can|could|do|does|for|from|had|has|have|he|her|his|if|in|is|it|its"
    "|it's|me|my|of|or|she|should|than|that|their|them|there|they|this|us|was|we|were|will|with"
    "|would|you|your"
)
_WEAK = re.compile("but|him|i|i'd|i'll|i'm|i've|into|not|on|our|so|some|these|those|we're|you're")
_BEFORE_CONSONANT = {"a": "ɐ", "an": "ɐn", "and": "ænd", "the": "ðə", "to": "tə", "was": "wʌz"}
_BEFORE_VOWEL = _BEFORE_CONSONANT | {"the": "ði", "to": "tʊ"}
_VOWEL = "[ɑæʌəɔWIɛɜAɪiOYʊu]"


def spell_word(text: str, phones: tuple[str, ...], following: str) -> str:
    """Return a word in Kokoro's symbols. `following` is the next word's first phone, or a pause."""
    word, ends_phrase = text.lower(), not following[0].isalpha()
    forms = _BEFORE_VOWEL if following[-1].isdigit() else _BEFORE_CONSONANT
    # The letter A has the article's spelling but not its phone.
    if word in forms and not ends_phrase and phones != ("EY1",):
        return forms[word]
    symbols = "".join(
        _STRESS.get(phone[-1], "") + _SYMBOLS.get(phone, _SYMBOLS.get(phone[:2], phone.lower()))
        for phone in phones
    )
    if _UNSTRESSED.fullmatch(word):
        symbols = symbols.replace("ˈ", "ˌ" if ends_phrase else "")
    elif _WEAK.fullmatch(word) and not ends_phrase:
        symbols = symbols.replace("ˈ", "ˌ")
    # American t is a flap before an unstressed vowel, and "-le" has a very short vowel.
    symbols = re.sub(f"(?<={_VOWEL})(ɹ?)t(?={_VOWEL})(?!ən)", r"\1T", symbols)
    return re.sub("(?<=.)əl(?=[zd]?$)", "ᵊl", symbols)


def spell(pronunciation: Pronunciation) -> str:
    """Return a sentence in Kokoro's symbols."""
    tokens, words = pronunciation.tokens, []
    for word in pronunciation.words:
        after = tokens[word.end]
        following = tokens[word.end + 1] if after == "<space>" else after
        symbols = spell_word(word.text, tokens[word.start : word.end], following)
        words.append(symbols + (after if after in PUNCTUATION else ""))
    sentence = " ".join(words)
    return sentence if "ˈ" in sentence else "ˈ".join(sentence.rsplit("ˌ", 1))


class Teacher:
    """Kokoro on one thread. `voices` is the folder of its `NAME.bin` style tables."""

    def __init__(self, voices: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = hf_hub_download(REPOSITORY, "onnx/model.onnx")
        tokenizer = Path(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self._session = onnxruntime.InferenceSession(graph, options)
        self._ids = json.loads(tokenizer.read_text(encoding="utf-8"))["model"]["vocab"]
        self._voices = voices

    def speak(self, pronunciation: Pronunciation, voice: str) -> np.ndarray:
        """Return float32 audio at `SAMPLE_RATE`."""
        ids = [self._ids[symbol] for symbol in spell(pronunciation)]
        styles = np.fromfile(self._voices / f"{voice}.bin", "<f4").reshape(-1, 1, 256)
        inputs = {
            "input_ids": np.array([[0, *ids, 0]]),
            "style": styles[len(ids) - 1],
            "speed": np.ones(1, np.float32),
        }
        return self._session.run(None, inputs)[0][0]
