"""Speech from espeak-ng, for making corpora in any language with no system package."""

import ctypes

import numpy as np

from tensorflow_tts.text.espeak_library import speaking

_CALLBACK = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p
)
_BY_CHARACTER = 1
_UTF8_WITH_END_PAUSE = 0x1001
_chunks = []


@_CALLBACK
def _collect(samples, count, events):
    if samples and count > 0:
        _chunks.append(np.ctypeslib.as_array(samples, (count,)).copy())
    return 0


def speak(text, language):
    """Return mono float32 audio of a text, and its sample rate."""
    data = text.encode() + b"\0"
    with speaking(language) as espeak:
        _chunks[:] = [np.zeros(0, np.int16)]
        espeak.library.espeak_SetSynthCallback(_collect)
        status = espeak.library.espeak_Synth(
            data, ctypes.c_size_t(len(data)), 0, _BY_CHARACTER, 0, _UTF8_WITH_END_PAUSE, None, None
        )
        if status:
            raise RuntimeError(f"espeak-ng failed with status {status}")
        return np.concatenate(_chunks).astype(np.float32) / 32768, espeak.sample_rate
