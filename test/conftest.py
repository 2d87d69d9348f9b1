import functools
import gc
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
import wrapt
from hypothesis import settings
from xdist.scheduler import LoadFileScheduling

import tensorflow_tts  # noqa: F401  (it sets up the environment that TensorFlow reads at import)

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
if "PYTEST_XDIST_WORKER" in os.environ:
    # Each worker has one core. More threads would only spin while they wait for it.
    for name in ("TF_NUM_INTRAOP_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, "1")

# A shell starts background jobs with Ctrl-C ignored, and the tests of Ctrl-C would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest.register_assert_rewrite("support")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The longest tests come first, so that the short ones can even out the workers at the end.
_LONGEST_FIRST = ("importers", "trainers", "export", "workflows", "models", "manual", "legacy")


@wrapt.when_imported("tensorflow")
def _add_second_device(tf):
    """Configure two logical CPUs, for the tests of several devices, before TensorFlow starts."""
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)


@wrapt.when_imported("tensorflow.python.util.tf_stack")
def _share_one_stack(tf_stack):
    """Give all operations one Python stack. Copying pytest's for each takes a tenth of tracing."""
    tf_stack.extract_stack = functools.cache(tf_stack.extract_stack)


class _Scheduler(LoadFileScheduling):
    """Keeps a file's tests on one worker, where they share fixtures, but spreads the manual's."""

    def _split_scope(self, nodeid):
        return nodeid if nodeid.startswith("test/manual/") else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return _Scheduler(config, log) if config.getoption("dist") == "loadfile" else None


def pytest_collection_modifyitems(items):
    order = {folder: position for position, folder in enumerate(_LONGEST_FIRST)}
    items.sort(key=lambda item: order.get(item.path.parent.name, len(order)))


def pytest_collection_finish():
    # Tracing makes many objects, and each full collection would walk all of TensorFlow's too.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def run_cache(tmp_path_factory):
    """Gives all workers one folder for what is slow to build, such as TFLite conversions."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    folder.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEST_RUN_CACHE", str(folder))
        patch.setenv("TENSORFLOW_TTS_CACHE", str(folder))
        # Collection has imported TensorFlow only if the chosen tests need it.
        if "tensorflow" in sys.modules:
            from support.voices import write_tflite_once

            patch.setattr("tensorflow_tts.export.tflite.write_tflite", write_tflite_once)
        yield folder


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout. CI must have it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def dump(tmp_path_factory):
    """A dump of two speakers with small features. Tests that change it must use `own_dump`."""
    from support.corpora import make_corpus
    from support.models import FEATURES

    from tensorflow_tts.core.settings import to_dict
    from tensorflow_tts.preprocessing import preprocess

    folder = tmp_path_factory.mktemp("data")
    corpora = [
        make_corpus(folder / name, 7, rate=FEATURES.sample_rate, prefix=name, pitch=pitch)
        for name, pitch in (("high", 200.0), ("low", 120.0))
    ]
    overrides = {"features": to_dict(FEATURES), "valid_fraction": 0.15}
    return preprocess(corpora, folder / "dump", overrides=overrides, workers=1).path


@pytest.fixture
def own_dump(dump, tmp_path):
    return Path(shutil.copytree(dump, tmp_path / "dump"))


@pytest.fixture
def launch():
    """Starts `tensorflow-tts` commands, and kills those that outlive the test."""
    from support.training import start_command

    started = []

    def start(*words, env=None):
        started.append(start_command(*words, env=env))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
