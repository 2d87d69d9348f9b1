"""`python -m tensorflow_tts` is the `tensorflow-tts` command."""

import sys

from tensorflow_tts.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
