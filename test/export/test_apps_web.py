"""`examples/web` in headless Chromium, set up by the steps of its README."""

import json
import re
import shutil

import numpy as np
import pytest
from support.apps import TEXT, assert_same_audio, python_ids
from support.browser import chromium, new_tab, npm_install, static_site
from support.manual import ROOT, blocks
from support.shell import run_block

from tensorflow_tts.store.export import Manifest

pytestmark = pytest.mark.slow

# Notes each chunk that the page plays, and when.
SPY = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  const samples = this.buffer.getChannelData(0).slice();
  played.push({ when, end: when + this.buffer.duration, samples, context: this.context });
  return start.call(this, when);
};
"""
READER = """async () => {
  const { Frontend } = await import("./text.js");
  const manifest = await (await fetch("voice/voice.json")).json();
  const frontend = new Frontend(manifest, await (await fetch("voice/lexicon.tsv")).text());
  window.read = (text) => {
    const { utterances, spelled, skipped } = frontend.read(text);
    return [utterances.map(({ ids }) => ids), [...spelled], [...skipped]];
  };
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory, run_cache):
    """A copy of the example, with the export and the library that its README asks for."""
    folder = tmp_path_factory.mktemp("site") / "web"
    own = shutil.ignore_patterns("node_modules", "package-lock.json", "voice")
    shutil.copytree(ROOT / "examples/web", folder, ignore=own)
    _, export, install, _ = blocks(folder / "README.md")[0][1].splitlines()
    assert install == "npm install"
    npm_install(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder.parent)
        run_block(export, run_cache)
    shutil.move(folder.parent / "voice", folder)
    return folder


@pytest.fixture(scope="module")
def address(site):
    with static_site(site) as address:
        yield address


@pytest.fixture(scope="module")
def page(browser, address):
    page, errors, requests = new_tab(browser, SPY)
    page.goto(address)
    shows(page, "status", "Ready")
    page.evaluate(READER)
    yield page
    assert errors == [] and all(url.startswith(address) for url in requests)
    page.close()


def shows(page, name, text):
    """Wait for a text, and fail at once if the page reports another problem."""
    element, problem = page.locator(f"#{name}"), page.locator("#problem")
    element.filter(has_text=text).or_(problem.filter(has_text=re.compile("."))).first.wait_for(
        timeout=120_000
    )
    assert text in element.text_content(), problem.text_content()


def speak(page, text):
    page.get_by_label("English text").fill(text)
    page.evaluate("played.length = 0")
    page.get_by_role("button", name="Speak").click()


def read(page, text):
    return page.evaluate("(text) => read(text)", text)


def test_the_ids_are_those_of_the_exports_examples(page, site):
    examples = Manifest.read(site / "voice").examples
    assert examples
    for example in examples:
        assert read(page, example.text) == [[list(example.ids)], [], []]


@pytest.mark.parametrize(
    "text",
    [
        "“IT’S a naïve Café!?” She left (at last)…",
        '"Stop!" he said -- a well-known, moon-blue trick. Dr. Smith met Mrs. O’Neil.',
        "In 1984 and 2005 we sold 1,234,567 or 3.14 of them. 12 were on the 21st floor.",
        "It costs $1.05, £20 or €3.5 million, which is 50% more.",
        "In the 1990s it fell to -5 at 3:05 and at 11:30.",
        "Salt & pepper.\n\nSoft\u00adly, the cafe\u0301's moonbeam's\nglow",
    ],
)
def test_ordinary_text_gets_pythons_ids(page, site, text):
    assert read(page, text) == [python_ids(site / "voice", text), [], []]


def test_numbers_are_read_as_python_reads_them(page, site):
    rng = np.random.default_rng(0)
    numbers = [int(10**power) for power in rng.uniform(0, 15, 60)]
    text = " ".join(f"We saw {number:,} cats." for number in numbers)
    assert read(page, text) == [python_ids(site / "voice", text), [], []]


@pytest.mark.parametrize(
    ("typed", "words", "spelled", "skipped"),
    [
        ("the zqa's", "the {Z IY1} {K Y UW1} {EY1 Z}", ["zqa's"], []),
        ("MoonShip, the US", "moon ship, the you {EH1 S}", [], []),
        ("agent 007", "agent zero zero seven", [], []),
        ("one ½ of 日本 😀", "one of", [], ["½", "日", "本", "😀"]),
        (" ?! \n\n", "", [], []),
    ],
)
def test_other_text_is_read_simply_or_reported(page, site, typed, words, spelled, skipped):
    assert read(page, typed) == [python_ids(site / "voice", words), spelled, skipped]


def test_a_long_sentence_is_cut_at_punctuation_or_between_words(page, site):
    ((_, *word, _),) = python_ids(site / "voice", "moon")
    parts, _, _ = read(page, "moon " * 30 + ", " + "moon " * 120)
    assert parts[:1] == python_ids(site / "voice", "moon " * 30 + ",")
    assert max(map(len, parts)) <= Manifest.read(site / "voice").rules.max_tokens
    assert [each for part in parts for each in part if each in word] == word * 150


def test_the_page_plays_pythons_audio(page):
    page.get_by_label("Speaker").select_option("male")
    page.get_by_label("Speed").fill("1.25")
    speak(page, TEXT)
    shows(page, "status", "Finished")
    played = page.evaluate(
        "played.map(({ when, samples }) => [when, JSON.stringify([...samples])])"
    )
    chunks = [json.loads(samples) for _, samples in played]

    def noise(count):
        script = "async (n) => JSON.stringify([...(await import('./voice.js')).noise(n)])"
        return json.loads(page.evaluate(script, count))

    assert_same_audio(np.concatenate(chunks), noise, TEXT, speaker="male", speed=1.25)
    # A slow machine may leave gaps, but chunks start on whole samples and never overlap.
    starts = np.array([when for when, _ in played]) * 22050
    np.testing.assert_allclose(starts, starts.round(), rtol=0, atol=1e-3)
    assert (np.diff(starts.round()) >= [len(chunk) for chunk in chunks[:-1]]).all()


def test_a_long_text_is_streamed_and_can_be_stopped_or_replaced(page):
    speak(page, "This sentence takes a while to say. " * 1000)
    page.wait_for_function("played.length > 0")
    assert page.evaluate("played[0].samples.length") == 32 * 256
    # While playback stands still, the worker gets ten seconds ahead and then waits.
    page.evaluate("played[0].context.suspend()")
    page.wait_for_function("played.at(-1).end - played[0].context.currentTime > 10", timeout=1e5)
    page.wait_for_timeout(3000)
    assert page.evaluate("played.at(-1).when - played[0].context.currentTime") < 10.01
    page.get_by_role("button", name="Stop").click()
    shows(page, "status", "Stopped")
    page.wait_for_function("played[0].context.state === 'closed'")

    speak(page, "This sentence takes a while to say. " * 1000)
    page.wait_for_function("played.length > 0")
    speak(page, "Hi <b>zq 日")
    shows(page, "status", "Finished")
    assert page.evaluate("played.every(({ context }) => context.state === 'closed')")
    shows(page, "notes", "the dictionary lacks them: zq")
    shows(page, "notes", "cannot say them: < > 日")


def test_a_text_without_words_is_answered(page):
    speak(page, "😀 ...")
    shows(page, "status", "nothing to say")
    shows(page, "notes", "😀")


@pytest.mark.parametrize(
    ("path", "change", "message"),
    [
        ("voice/voice.json", None, "voice/voice.json is missing"),
        ("voice/voice.json", "<html>", "voice.json is damaged"),
        ("voice/voice.json", {"runtime": "tflite"}, "made with --format tflite"),
        ("voice/voice.json", {"format": 3}, "newer than this page"),
        ("voice/voice.json", {"vocoder": None}, "it has no vocoder"),
        ("voice/voice.json", {"encoder": {"architecture": "vits"}}, "end-to-end model (vits)"),
        ("voice/voice.json", {"rules": None}, "no English lexicon"),
        ("node_modules", None, "npm install"),
        ("voice/acoustic.onnx", "cut short", "Cannot load voice/acoustic.onnx"),
        ("text.js", None, "serve this whole folder"),
    ],
)
def test_a_missing_or_unsuitable_file_is_named(browser, site, address, path, change, message):
    file = site / path
    kept = file.rename(site.parent / "kept")
    if isinstance(change, dict):
        change = json.dumps(json.loads(kept.read_bytes()) | change)
    if change:
        file.write_text(change)
    try:
        with browser.new_page() as page:
            page.goto(address)
            shows(page, "problem", message)
            assert page.get_by_role("button", name="Speak").is_disabled()
    finally:
        kept.replace(file)
