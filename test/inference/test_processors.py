"""`AutoProcessor`, and the front ends that give its ids in `say`."""

import json
import pickle
import re
import sys
import types
import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tensorflow_tts import InputError
from tensorflow_tts.inference import AutoProcessor
from tensorflow_tts.legacy.mappers import Mapper
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.chunking import MAX_TOKENS, TextChunker
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.legacy import spelling
from tensorflow_tts.text.legacy.datasets import DATASETS
from tensorflow_tts.text.legacy.mandarin import split_syllable


@pytest.fixture(scope="module")
def processor(tmp_path_factory):
    def processor(name):
        folder = tmp_path_factory.mktemp(name)
        Mapper.of(DATASETS[name]).write(folder / "processor.json")
        return AutoProcessor.from_pretrained(folder)

    return processor


@pytest.fixture(scope="module")
def ljspeech(processor):
    return processor("ljspeech")


def chunker(name):
    mapper = Mapper.of(DATASETS[name])
    return TextChunker.of(Vocabulary(mapper.text, mapper.table, ("0",)))


def said(name, text):
    """Return the ids that `say` gives a model for one sentence."""
    (utterance,) = chunker(name).utterances(text)
    return utterance.ids


def spelled(processor, ids, between=""):
    return unicodedata.normalize("NFC", between.join(map(processor.id_to_symbol.get, ids)))


def test_ljspeech_gives_the_old_ids(shared):
    legacy = shared / "legacy"
    processor = AutoProcessor.from_pretrained(str(legacy / "mappers" / "ljspeech_mapper.json"))
    for entry in json.loads((legacy / "text_ids.json").read_text()):
        assert processor.text_to_sequence(entry["text"]) == entry["ids"], entry["text"]


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("It costs £20.", "it costs twenty pounds."),
        ("He won $5 million.", "he won five million dollars."),
        ("Up 40% at 9:05", "up forty percent at nine oh five"),
        ("Henry VIII & {M IY1}", "henry the eighth and @M@IY1"),
    ],
)
def test_an_imported_voice_reads_what_the_old_rules_misread(ljspeech, text, reading):
    assert spelled(ljspeech, said("ljspeech", text)) == reading + "eos"
    assert ljspeech.text_to_sequence(text) != said("ljspeech", text)


@given(
    st.lists(
        st.sampled_from(["cab", " é ", *" ,!?;-('\"", ". ", " Mr. ", " 42 ", " {AA1 B} "]),
        max_size=12,
    )
)
def test_text_that_the_old_rules_read_rightly_keeps_its_ids(ljspeech, parts):
    text, mapper = "so " + "".join(parts) + " on", Mapper.of(DATASETS["ljspeech"])
    assume(not re.search(r"\d\W+\d|-\W*\d", text))
    tokens = make_frontend(mapper.text).pronounce(text).tokens
    assert [mapper.table.index(token) for token in tokens] == ljspeech.text_to_sequence(text)


@pytest.mark.parametrize("name", DATASETS)
def test_the_usual_tables_are_the_old_ones(shared, tmp_path, name):
    path = shared / "legacy" / "mappers" / f"{name}_mapper.json"
    assert Mapper.read(path).symbols == DATASETS[name].symbols
    AutoProcessor.from_pretrained(path).save_pretrained(tmp_path)
    assert json.loads((tmp_path / "processor.json").read_text()) == json.loads(path.read_text())


def test_pinyin_is_split_as_in_the_old_table(shared):
    syllables = Mapper.read(shared / "legacy" / "mappers" / "baker_mapper.json").pinyin
    assert {syllable: list(split_syllable(syllable)) for syllable in syllables} == syllables


# The readings are those that TensorFlowTTS 1.8 printed.
@pytest.mark.parametrize(
    ("name", "text", "reading"),
    [
        (
            "ljspeech",
            "1001st 1100000th",
            "one thousand and first one million, one hundred thousandth",
        ),
        (
            "kss",
            "KBS는 1,234원, 21명 3.14 6kg",
            "케이비에스는 천이백삼십사원, 스물한명 삼쩜 일사 육킬로그람",
        ),
        ("kss", "가-나 5일(3일) 110원", "가-나 오일 백일십원"),
        ("synpaflex", "Élève  à 12 ans, Cœur/a", "élève à  ans, cœur/a"),
    ],
)
def test_letters(processor, name, text, reading):
    ids = processor(name).text_to_sequence(text)
    assert spelled(processor(name), ids) == reading + "eos"
    assert name == "ljspeech" or said(name, text) == ids


def test_baker(processor):
    baker, text = processor("baker"), "你好#1世界，不要#4。"
    symbols = "sil n i3 #0 h ao3 #1 sh iii4 #0 j ie4 #0 b u2 #0 ^ iao4 sil"
    ids = baker.text_to_sequence(text, inference=True)
    assert spelled(baker, ids, " ") == symbols + " eos"
    assert baker.text_to_sequence(symbols) == ids == said("baker", text)
    with pytest.raises(InputError, match="inference=True"):
        baker.text_to_sequence(text)


def test_libritts(processor):
    libritts = processor("libritts")
    ids = libritts.text_to_sequence("Y EH1 S SIL N OW1 SIL")
    assert spelled(libritts, ids) == "@Y@EH1@S@SIL@N@OW1@END"
    with pytest.raises(InputError, match="mode"):
        libritts.text_to_sequence("Yes, no.")
    libritts.mode = "inference"
    assert libritts.text_to_sequence("Yes, no.") == ids == said("libritts", "Yes, no.")
    assert spelled(libritts, libritts.text_to_sequence("yes no")) == "@Y@EH1@S@N@OW1"


def test_ljspeech_ultimate(processor):
    ultimate, text = processor("ljspeechu"), "Oh yes, no!"
    ids = ultimate.text_to_sequence(ultimate.to_arpa(text))
    assert spelled(ultimate, ids) == "@OW1@Y@EH1@S,@N@OW1!eos"
    assert said("ljspeechu", text) == ids


def test_jsut_with_a_stand_in(processor, monkeypatch):
    monkeypatch.setitem(
        sys.modules, "pyopenjtalk", types.SimpleNamespace(g2p=lambda _: "s U k i pau N")
    )
    jsut = processor("jsut")
    ids = jsut.text_to_sequence("好き、ん", inference=True)
    assert ids == jsut.text_to_sequence("s u k i pau N") == said("jsut", "好き、ん")


def test_thorsten_with_a_stand_in(processor, monkeypatch):
    german = types.SimpleNamespace(transliterate=lambda text: text.replace("2", "zwei").strip())
    monkeypatch.setattr(spelling, "_german_reader", lambda: german)
    ids = processor("thorsten").text_to_sequence("ja, 2!")
    assert spelled(processor("thorsten"), ids) == "ja, zwei!eos"
    assert said("thorsten", "ja, 2!") == ids


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("baker", "pypinyin", "chinese"),
        ("jsut", "pyopenjtalk", "japanese"),
        ("thorsten", "german_transliterate.core", "german"),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    spelling._german_reader.cache_clear()
    with pytest.raises(InputError, match=rf"tensorflow-tts\[{extra}\]"):
        said(name, "你")


def test_long_text_is_cut_at_a_clause_and_each_piece_is_whole(ljspeech):
    clause = "the quick brown fox jumps over the lazy dog again and again"
    utterances = list(chunker("ljspeech").utterances(", ".join([clause] * 6) + "."))
    assert len(utterances) > 1 and all(len(utterance.ids) <= MAX_TOKENS for utterance in utterances)
    texts = [spelled(ljspeech, utterance.ids).removesuffix("eos") for utterance in utterances]
    assert " ".join(texts) == ", ".join([clause] * 6) + "."
    assert all(text[-1] in ",." for text in texts)
    for word in utterances[0].pronunciation.words:
        assert spelled(ljspeech, utterances[0].ids[word.start : word.end]) == word.text


def test_say_reports_what_the_old_rules_dropped_and_takes_a_lexicon(ljspeech, caplog):
    lexicon = {"SQL": "S IY1 K W AH0 L"}
    (utterance,) = chunker("ljspeech").for_request(lexicon, False).utterances("SQL is 40% 北.")
    assert utterance.ids == ljspeech.text_to_sequence("{S IY1 K W AH0 L} is 40 percent .")
    assert "北" in caplog.text
    assert not chunker("ljspeech").has_words("...?!")
    said("ljspeech", "{HH AH0 XX}")
    assert "'XX'" in caplog.text


def test_a_front_end_and_its_tokens_reach_a_worker():
    frontend = make_frontend(Mapper.of(DATASETS["libritts"]).text)
    spoken = frontend.pronounce("Hello.")
    assert pickle.loads(pickle.dumps(frontend)).pronounce("Hello.") == spoken
    assert pickle.loads(pickle.dumps(spoken)) == spoken


def test_symbols_and_speakers(shared):
    libritts = AutoProcessor.from_pretrained(shared / "legacy" / "mappers" / "libritts_mapper.json")
    assert libritts.get_speaker_id("1841") == 1
    with pytest.raises(InputError, match="Did you mean '1841'"):
        libritts.get_speaker_id("1842")
    libritts.add_symbol(["@AA0", "@X"])
    assert libritts.text_to_sequence("AA0 X") == [4, 86]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        "{}",
        '{"symbol_to_id": {"a": 0, "b": 2}}',
        '{"symbol_to_id": {"a": 0, "b": 1}, "processor_name": "os.system"}',
    ],
)
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "processor.json").write_text(content)
    with pytest.raises(InputError, match=r"processor\.json"):
        AutoProcessor.from_pretrained(tmp_path)
