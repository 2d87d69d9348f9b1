import functools
import os

import pytest

from tensorflow_tts import RunError
from tensorflow_tts.core.torch_process import torch_process


def test_calls_run_in_another_process_whose_failures_are_explained():
    # A module stands in for the model, since the new process can import it.
    with torch_process("The model", functools.partial(__import__, "os")) as model:
        assert model.getppid() == os.getpid()
        assert model.getenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY") == "0"
        with pytest.raises(RunError, match="The model failed with TypeError"):
            model.getpid(1)
        with pytest.raises(RunError, match="The model died"):
            model._exit(1)
