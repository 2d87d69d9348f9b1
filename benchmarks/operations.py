"""Where the time of a training step, or of one synthesis on Keras, goes: by kind of operation.

python benchmarks/operations.py PRESET DUMP [--synthesis] [--set KEY=VALUE]
"""

import argparse
import collections
import tempfile
from collections.abc import Callable
from pathlib import Path

from presets import build, usual_inputs
from training import make_setup, timed_step

from tensorflow_tts.core.yaml_files import parse_assignments
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.run import TrainerState
from tensorflow_tts.synthesis.backend import run_one
from tensorflow_tts.trainers.cpu import quick_tracing

# isort: split
import tensorflow as tf
from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace


def profile(work: Callable[[], object]) -> None:
    work()
    with tempfile.TemporaryDirectory() as folder:
        options = tf.profiler.experimental.ProfilerOptions(host_tracer_level=3)
        with tf.profiler.experimental.Profile(folder, options):
            work()
        trace = XSpace.FromString(next(Path(folder).rglob("*.xplane.pb")).read_bytes())
    times: collections.Counter[str] = collections.Counter()
    for plane in trace.planes:
        for event in (event for line in plane.lines for event in line.events):
            node, _, kind = (
                plane.event_metadata[event.metadata_id].name.split("#")[0].partition(":")
            )
            if node and kind.isidentifier():
                times[kind] += event.duration_ps
    for kind, spent in times.most_common(10):
        print(f"{spent / times.total():6.1%} {kind}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("preset")
    parser.add_argument("dump", type=Path)
    parser.add_argument("--synthesis", action="store_true")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    if args.synthesis:
        backend = KerasBackend(build(args.preset, Dump.open(args.dump)))
        inputs = usual_inputs(backend)
        profile(lambda: run_one(backend, inputs))
        return
    setup = make_setup(args.preset, args.dump, parse_assignments(args.set))
    element = next(setup.training_batches(TrainerState()))
    with quick_tracing(setup.trainer.recurrent):
        profile(lambda: timed_step(setup, element, 0))


if __name__ == "__main__":
    main()
