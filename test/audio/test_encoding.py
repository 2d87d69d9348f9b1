import io

import av
import numpy as np
import pytest

from tensorflow_tts.audio.encoding import STREAM_FORMATS, StreamEncoder

RATE = 22050
TONE = (0.5 * np.sin(2 * np.pi * 440 * np.arange(2 * RATE) / RATE)).astype(np.float32)


@pytest.mark.parametrize("format", STREAM_FORMATS)
def test_a_stream_comes_early_and_decodes_to_its_audio(format):
    encoder = StreamEncoder(format, RATE)
    parts = [*map(encoder.encode, np.array_split(TONE, 7)), encoder.finish()]
    data = b"".join(parts)
    assert len(b"".join(parts[:4])) > len(data) / 4
    if format == "pcm":
        audio, rate = np.frombuffer(data, "<i2"), RATE
    else:
        with av.open(io.BytesIO(data)) as stream:
            frames = list(stream.decode(audio=0))
        audio, rate = np.concatenate([each.to_ndarray()[0] for each in frames]), frames[0].rate
    assert 2 <= len(audio) / rate < 2.15
    assert np.argmax(np.abs(np.fft.rfft(audio))) * rate / len(audio) == pytest.approx(440, abs=1)
