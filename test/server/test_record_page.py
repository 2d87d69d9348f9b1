"""`record`'s page in headless Chromium, with a file as its microphone."""

import signal
import subprocess
import sys
from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile
from support.browser import chromium, new_tab
from support.corpora import write_audio, write_file
from support.recorder import recording

from tensorflow_tts.cli.main import main
from tensorflow_tts.corpus import check

pytestmark = pytest.mark.slow

TEXTS = ["In being comparatively modern.", "Is <b>this</b> bold?", "The last one."]
RATE = 22050
# Notes the browser's own account of the microphone that the page opens, and of what it plays.
SPY = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await open(wanted);
  window.microphoneSettings = stream.getAudioTracks()[0].getSettings();
  return stream;
};
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  return play.call(this).then(() => { window.playedSeconds = this.duration; });
};
"""


@pytest.fixture(scope="module")
def spoken(shared):
    return soundfile.read(shared / "data/ljspeech_32/wavs/LJ001-0002.wav")[0]


@pytest.fixture(scope="module")
def browser(spoken, tmp_path_factory):
    """Chromium, whose microphone says one sentence again and again."""
    sound = write_audio(tmp_path_factory.mktemp("mic") / "mic.wav", np.pad(spoken, RATE // 4), RATE)
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    flags += [f"--use-file-for-fake-audio-capture={sound}"]
    with chromium(*flags) as launched:
        yield launched


@pytest.fixture
def prompts(tmp_path):
    return write_file(tmp_path / "prompts.txt", "\n".join(TEXTS))


class Tab:
    """The page, as a speaker uses it."""

    def __init__(self, browser, address):
        self.page, self.errors, _ = new_tab(browser, SPY)
        self.page.goto(address)

    def shows(self, name, text):
        from playwright.sync_api import expect

        expect(self.page.locator(f"#{name}")).to_contain_text(text)

    def reaches(self, condition):
        # Playwright's `wait_for_function` needs `eval`, which the page's policy forbids.
        for _ in range(600):
            if self.page.evaluate(condition):
                return
            self.page.wait_for_timeout(100)
        pytest.fail(f"never true: {condition}")

    def agree(self):
        self.page.get_by_label("Your name").fill("Ann")
        self.page.get_by_label("I am the person").check()
        self.page.get_by_role("button", name="Agree").click()
        self.page.get_by_text(TEXTS[0]).wait_for()

    def read(self, key="Space", seconds=2.5):
        """Record a take with the keyboard, and wait until the page has dealt with it."""
        self.page.keyboard.press(key)
        self.shows("status", "Speak now")
        self.page.wait_for_timeout(1000 * seconds)
        self.page.keyboard.press("Space")
        self.page.locator("#finish:enabled").wait_for()

    def go_to(self, number):
        for key in ["ArrowLeft"] * len(TEXTS) + ["ArrowRight"] * number:
            self.page.keyboard.press(key)
        self.shows("prompt", TEXTS[number])


def test_from_the_first_prompt_to_a_corpus(browser, spoken, prompts, tmp_path):
    corpus = tmp_path / "corpus"
    with recording(corpus, prompts=prompts) as recorder:
        tab = Tab(browser, recorder.address)
        tab.shows("statement", "I agree")
        assert tab.page.evaluate("window.microphoneSettings") is None
        tab.agree()
        tab.read()
        settings = tab.page.evaluate("window.microphoneSettings")
        processing = ("noiseSuppression", "echoCancellation", "autoGainControl")
        assert [settings[name] for name in processing] == [False] * 3
        tab.reaches("document.getElementById('level').value > -30")
        (path,) = (corpus / "wavs").iterdir()
        first = path.read_bytes()
        tab.page.keyboard.press("p")
        tab.reaches("window.playedSeconds > 1")
        tab.read("r")
        assert path.read_bytes() != first
        tab.page.close()

        again = Tab(browser, recorder.address)
        again.shows("prompt", TEXTS[1])
        again.shows("speaker", "Ann")
        again.read()
        again.go_to(2)
        again.read()
        again.shows("status", "Every sentence is recorded")
        again.page.get_by_role("button", name="Finish").click()
        again.shows("summary", "of speech is saved")
        assert recorder.result.result(60).clips == 3
    assert tab.errors == again.errors == []
    assert main(["check", str(corpus)]) == 0
    report = check(corpus)
    assert ([clip.text for clip in report.kept], report.skipped) == (TEXTS, [])
    # Automatic gain or noise suppression would have changed the level.
    peak = max(np.abs(soundfile.read(row.audio)[0]).max() for row, _ in report.clips)
    assert peak == pytest.approx(np.abs(spoken).max(), rel=0.1)


def test_a_take_outlasts_a_stopped_command(browser, prompts, tmp_path):
    corpus = tmp_path / "corpus"
    command = [sys.executable, "-m", "tensorflow_tts", "record", corpus, "--prompts", prompts]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[1]
            tab = Tab(browser, address)
            tab.agree()
            tab.shows("device", "Fake")
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    tab.read()
    tab.shows("problem", "Not saved")
    with recording(corpus, prompts=prompts, port=urlsplit(address).port):
        tab.page.get_by_role("button", name="Save it again").click()
        tab.page.locator("#play:enabled").wait_for()
    assert [clip.text for clip in check(corpus).kept] == TEXTS[:1]


def test_a_page_of_another_origin_gets_nothing(browser, spoken, prompts, tmp_path):
    with recording(tmp_path / "corpus", prompts=prompts) as recorder:
        recorder.request("PUT", "/consent", b"Ann")
        recorder.send(0, spoken, RATE)
        clip = f"{recorder.address}takes/{recorder.state()['prompts'][0]['id']}"
        page = browser.new_page()
        # The browser answers this address itself, so no request for it is sent.
        other = f"http://localhost:{recorder.port}/other"
        page.route(other, lambda route: route.fulfill(content_type="text/html", body="<p>Other"))
        page.goto(other)
        outcomes = page.evaluate(
            """([address, clip]) => Promise.allSettled([
              fetch(address + "state").then((response) => response.text()),
              fetch(address + "finish", { method: "PUT" }),
              new Promise((loaded, failed) => {
                Object.assign(new Audio(clip), { onloadedmetadata: loaded, onerror: failed });
              }),
            ]).then((results) => results.map((result) => result.status))""",
            [recorder.address, clip],
        )
        assert outcomes == ["rejected"] * 3 and not recorder.result.done()
