"""Put two model folders in the package as its bundled voice, with their TFLite export."""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

from tensorflow_tts.core.outputs import install, staging_folder
from tensorflow_tts.export import export
from tensorflow_tts.store.export import Manifest
from tensorflow_tts.store.locating import BUNDLED

MAX_BYTES = 35_000_000


def drop_lexicon(folder: Path) -> None:
    """Python reads CMUdict from its own package, so only an app's export needs a copy."""
    manifest = Manifest.read(folder)
    assert manifest.rules is not None
    bare = replace(manifest, rules=replace(manifest.rules, lexicon=None, lexicon_license=None))
    for name in manifest.files() - bare.files():
        (folder / name).unlink()
    bare.write(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("acoustic", type=Path)
    parser.add_argument("vocoder", type=Path)
    args = parser.parse_args()

    files = filter(Path.is_file, BUNDLED.rglob("*"))
    earlier = {path.relative_to(BUNDLED).as_posix() for path in files}
    with staging_folder(BUNDLED) as voice:
        shutil.copytree(args.acoustic, voice / "acoustic")
        shutil.copytree(args.vocoder, voice / "vocoder")
        drop_lexicon(export(voice, voice / "tflite").path)
        size = sum(path.stat().st_size for path in voice.rglob("*") if path.is_file())
        if size > MAX_BYTES:
            parser.exit(1, f"The voice has {size:,} bytes, and the limit is {MAX_BYTES:,}.\n")
        install(voice, BUNDLED, earlier)
    print(f"Wrote {BUNDLED}: {size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
