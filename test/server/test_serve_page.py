"""`serve`'s page in headless Chromium. Controls are found by the names that screen readers say."""

import wave

import numpy as np
import pytest
from playwright.sync_api import expect
from support.backends import HoldVocoder
from support.browser import chromium, new_tab
from support.serving import SpeakerAcoustic, serving, spoken, until

from tensorflow_tts import Voice

pytestmark = pytest.mark.slow

TOKEN = "a-token-for-this-test"
TEXT = "😀 Pay <b>42</b> now. Then go home."
FIRST = SpeakerAcoustic(frames=48)
OTHER = SpeakerAcoustic("characters", "xx", ("cy", "di"))
# Notes each word that is marked, and each sound that is scheduled.
SPY = """
window.marked = [];
new MutationObserver((changes) => {
  for (const { target } of changes) {
    if (target.className === "current") window.marked.push(target.textContent);
  }
}).observe(document, { subtree: true, attributeFilter: ["class"] });
window.sounds = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, offset) {
  window.sounds.push({ when, offset, samples: Array.from(this.buffer.getChannelData(0)) });
  start.call(this, when, offset);
};
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def server():
    with serving({"first": FIRST, "other": OTHER}) as served:
        yield served


@pytest.fixture
def page(browser):
    """A tab, which must end with no script error and with no request to another host."""
    tab, errors, requests = new_tab(browser, SPY)
    yield tab
    tab.close()
    assert not errors and len({url.split("/")[2] for url in requests}) == 1


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def speak(page, text):
    page.get_by_role("textbox", name="Text").fill(text)
    button(page, "Speak").click()


def downloaded(page):
    with page.expect_download() as download:
        button(page, "Download WAV").click()
    with wave.open(str(download.value.path())) as file:
        assert (file.getframerate(), file.getnchannels(), file.getsampwidth()) == (8000, 1, 2)
        return file.readframes(file.getnframes())


def test_it_plays_the_text_marks_each_word_and_downloads_it(page, server):
    page.goto(server.url)
    speak(page, TEXT)
    assert downloaded(page) == spoken(FIRST, TEXT)
    expect(button(page, "Play")).to_be_visible()
    transcript = page.get_by_role("region", name="Spoken text")
    assert transcript.text_content() == TEXT and not transcript.locator("b").count()
    words = transcript.locator("span").all_text_contents()
    assert [word.strip(".") for word in words[-4:]] == ["now", "Then", "go", "home"]
    # A busy machine may draw no frame during a word.
    marked = page.evaluate("marked")
    assert len(marked) > 2 and marked == [word for word in words if word in marked]
    played = np.concatenate([sound["samples"] for sound in page.evaluate("sounds")])
    np.testing.assert_array_equal(played * 32768, np.frombuffer(spoken(FIRST, TEXT), "<i2"))
    # Played again, all of it is at hand, and each chunk must begin where the last one ends.
    page.evaluate("sounds.length = 0")
    button(page, "Play").click()
    sounds = page.evaluate("sounds")
    lengths = [len(sound["samples"]) for sound in sounds]
    assert len(sounds) > 1
    np.testing.assert_allclose(np.diff([sound["when"] for sound in sounds]) * 8000, lengths[:-1])


def test_the_keyboard_alone_chooses_a_voice_a_speaker_and_a_speed(page, server):
    page.goto(server.url)
    expect(page.get_by_role("textbox", name="Text")).to_be_focused()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("hi there")
    for name, key in (("Voice", "ArrowDown"), ("Speaker", "ArrowDown"), ("Speed", "Home")):
        page.keyboard.press("Tab")
        expect(page.get_by_label(name, exact=True)).to_be_focused()
        page.keyboard.press(key)
    page.keyboard.press("Control+Enter")
    assert downloaded(page) == spoken(OTHER, "hi there", speaker="di", speed=0.5)


def test_it_pauses_seeks_and_plays_from_a_word(page, server):
    page.goto(server.url)
    speak(page, text := "First comes this. " + "More follows it. " * 20 + "Last.")
    expect(button(page, "Download WAV")).to_be_enabled()
    page.keyboard.press("Escape")
    expect(button(page, "Play")).to_be_visible()
    position = page.get_by_role("slider", name="Position")
    position.press("Home")
    position.press("ArrowRight")
    assert position.get_attribute("aria-valuetext").startswith("0:02 of")
    words = Voice(FIRST, HoldVocoder()).synthesize(text).words
    assert [word.text.lower() for word in words if word.start <= 2][-1] in page.inner_text(
        ".current"
    ).lower()
    page.evaluate("marked.length = 0")
    page.get_by_role("region", name="Spoken text").get_by_text("Last").click()
    assert page.evaluate("marked")[0].startswith("Last")


def test_a_new_request_ends_the_old_one_and_faults_are_announced(page, server):
    page.goto(server.url)
    FIRST.gate.clear()
    speak(page, "This one waits.")
    until(server.requests)
    speak(page, "...")
    expect(page.get_by_role("alert")).to_contain_text("nothing to say")
    until(lambda: not server.requests())
    FIRST.gate.set()
    speak(page, "a " * 2100)
    expect(page.get_by_role("alert")).to_contain_text("4,096 characters")
    speak(page, "Hi.")
    assert downloaded(page) == spoken(FIRST, "Hi.")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_phone_needs_no_sideways_scrolling(page, server):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(server.url)
    speak(page, "Say " + "long" * 30 + ".")
    expect(button(page, "Download WAV")).to_be_enabled()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_it_asks_for_a_token_and_keeps_it_out_of_addresses_and_storage(page):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    with serving({"first": FIRST}, token=TOKEN) as server:
        page.goto(server.url)
        expect(page.get_by_label("Token")).to_be_focused()
        page.get_by_label("Token").fill("wrong ☃")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("token is wrong")
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        speak(page, "Hi.")
        assert downloaded(page) == spoken(FIRST, "Hi.")
    assert TOKEN not in str([addresses, page.url, page.context.storage_state()])
    button(page, "Speak").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
