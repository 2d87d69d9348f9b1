"""Piper's side of the comparison."""

import sys
from pathlib import Path
from typing import Any

from turns import cores, listen, serve


def voice() -> Any:
    sys.path.append(str(Path(__file__).parents[2] / "examples" / "bundled_voice"))
    from make_corpus import load_voice

    loaded = load_voice("us-female", cores())
    return lambda request: listen(
        len(chunk.audio_float_array) / chunk.sample_rate for chunk in loaded.synthesize(request[0])
    )


if __name__ == "__main__":
    serve(voice)
