"""Check training and export on a GPU, and print a Markdown report to paste into a bug report.

    python benchmarks/device_check.py [PRESET...] [--published] [--precision P...] > report.md

It needs no data: the bundled voice says a few sentences. Each preset takes a few steps on the CPU
in float32. In each precision it then takes the same steps from the same weights on the first GPU,
and is exported. Each run has a process of its own, so a crash spoils only its row. With
`--device CPU`, a second logical CPU device stands in for the GPU.
"""

import argparse
import collections
import contextlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import Any
from unittest import mock

import tensorflow_tts
from tensorflow_tts.core.registry import architectures, presets
from tensorflow_tts.store.run import RunFolder

STEPS = 3
# The loss may differ by this share. TF32, which recent GPUs use for float32, is as coarse as
# float16 in its products.
TOLERANCES = {"float32": 0.02, "mixed_float16": 0.05, "mixed_bfloat16": 0.1}
SENTENCES = (
    "The kettle sang on the stove.",
    "Who left the garden gate open?",
    "Fresh bread is best with butter.",
    "She folded the map and put it away.",
    "We should leave before it rains.",
)
# These only hand values on.
_PLUMBING = {"_Arg", "_Retval", "_DeviceRetval", "Const", "Identity", "NoOp"}
_HEADINGS = [
    "Preset",
    "Precision",
    "Result",
    "Last loss",
    "On the CPU",
    "Loss differs",
    "Gradient norm differs",
    "Export error",
    "Operations on the host",
]


@dataclass
class Outcome:
    """What a task had found when its process ended, and the end of its log if it failed."""

    found: dict[str, Any] = field(default_factory=dict)
    failure: str = ""
    log: str = ""


def prepare(work: str) -> Iterator[dict[str, Any]]:
    """Describe the machine, and write the dump."""
    import tensorflow as tf

    from tensorflow_tts.preprocessing import preprocess

    names = ("tensorflow", "keras", "numpy", "ai-edge-litert")
    versions = {"tensorflow_tts": tensorflow_tts.__version__, "Python": platform.python_version()}
    versions |= {"System": platform.platform()} | {name: _version(name) for name in names}
    if gpus := tf.config.list_physical_devices("GPU"):
        details = tf.config.experimental.get_device_details(gpus[0])
        build = tf.sysconfig.get_build_info()
        versions |= {
            "GPU": details.get("device_name", "unknown"),
            "Compute capability": ".".join(map(str, details.get("compute_capability", "?"))),
            "Built for": f"CUDA {build.get('cuda_version')}, cuDNN {build.get('cudnn_version')}",
        }
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
        versions["Driver"] = subprocess.run(query, capture_output=True, text=True).stdout[:80]
    yield {"versions": versions}

    corpus, voice = Path(work, "corpus"), tensorflow_tts.Voice.load()
    corpus.mkdir()
    for number, text in enumerate(SENTENCES):
        voice.synthesize(text).save(corpus / f"{number}.wav")
        (corpus / f"{number}.txt").write_text(text, encoding="utf-8")
    preprocess(corpus, Path(work, "dump"), overrides={"valid_fraction": 0.2}, workers=1)


def check(
    preset: str, precision: str, device: str | None, dump: str, run: str
) -> Iterator[dict[str, Any]]:
    """Train and export on a kind of device. With none, only train, as the CPU's reference."""
    import tensorflow as tf

    from tensorflow_tts.export import export
    from tensorflow_tts.trainers import train
    from tensorflow_tts.trainers.start import read_start

    gpus = tf.config.list_physical_devices("GPU")[:1] if device == "GPU" else []
    tf.config.set_visible_devices(gpus, "GPU")
    # A GPU gets no device scope, since `train` has none.
    scope, target = contextlib.nullcontext(), f"{device or 'CPU'}:0"
    if device == "CPU":
        cpu, pair = (
            tf.config.list_physical_devices("CPU")[0],
            [tf.config.LogicalDeviceConfiguration()] * 2,
        )
        tf.config.set_logical_device_configuration(cpu, pair)
        scope, target = tf.device("CPU:1"), "CPU:1"

    changes = {
        "precision": precision,
        "batch_size": 2,
        "log_every": 1,
        "keep_checkpoints": STEPS + 1,
    }
    trainer = architectures()[read_start(preset).settings["architecture"]].trainer_class()
    if hasattr(trainer.settings_class.train, "discriminator_start"):
        changes |= {"discriminator_start": 0, "discriminator_warmup": 0}
    yield {"stage": "training"}
    with scope, _watching_first_step() as graphs:
        train(preset, dump, run, steps=STEPS, overrides={"train": changes})
    if device:
        step = max(graphs, key=lambda graph: len(graph.node))
        yield {"stage": "export", **placement(step, target)}
        yield {"error": max(model.error for model in export(run, f"{run}-export").models)}


@contextlib.contextmanager
def _watching_first_step() -> Iterator[list[Any]]:
    """Collect the graphs of the first step, as TensorFlow has optimised and placed them."""
    from tensorflow.python.eager.context import collect_graphs

    from tensorflow_tts.trainers.step import TrainStep

    take, found = TrainStep.__call__, []

    def watched(*arguments: Any, **options: Any) -> Any:
        # A function is placed at its first call, and later calls report nothing.
        with contextlib.nullcontext([]) if found else collect_graphs(optimized=True) as graphs:
            result = take(*arguments, **options)
        found.extend(graphs)
        return result

    with mock.patch.object(TrainStep, "__call__", watched):
        yield found


def placement(graph: Any, target: str) -> dict[str, Any]:
    """Count a placed graph's operations, and by kind and type those that are not on the target."""
    import tensorflow as tf

    nodes = [node for node in graph.node if node.op not in _PLUMBING]
    host: collections.Counter[str] = collections.Counter()
    for node in nodes:
        if not node.device.endswith(target):
            types = sorted({tf.as_dtype(a.type).name for a in node.attr.values() if a.type})
            host[" ".join([node.op, *types])] += 1
    return {"operations": len(nodes), "host": dict(host.most_common())}


def in_process(task: list[Any], scratch: Path, seconds: float) -> Outcome:
    """Run `prepare` or `check` in a new process, which may fail, crash or hang."""
    result, log = scratch / "result.jsonl", scratch / "log.txt"
    result.write_text("")
    command = [sys.executable, __file__, "--task", json.dumps([str(result), *task])]
    environment = {name: value for name, value in os.environ.items() if name != "TF_CONFIG"}
    with log.open("wb") as output:
        try:
            options = {"stdout": output, "stderr": output, "env": environment, "timeout": seconds}
            status = subprocess.run(command, **options).returncode
            failure = {0: "", 1: "failed"}.get(status, f"crashed (status {status})")
        except subprocess.TimeoutExpired:
            failure = "timed out"
    found = {k: v for line in result.read_text().splitlines() for k, v in json.loads(line).items()}
    lines = log.read_text("utf-8", "replace").strip().splitlines()[-20:]
    return Outcome(found, failure, "\n".join(line[:300] for line in lines))


def describe(outcome: Outcome, own: list[dict], cpu: list[dict], tolerance: float) -> list[str]:
    """Return a row's cells from its result on, given both runs' lines of metrics."""
    found, faults, cells = outcome.found, [], ["", "", "", ""]
    if outcome.failure:
        faults.append(f"{found.get('stage', 'start')} {outcome.failure}")
    if any(line["loss"] is None for line in own):
        faults.append("not finite")
    elif len(cpu) <= STEPS or any(line["loss"] is None for line in cpu):
        faults.append("no CPU reference")
    elif own:
        # The last line is the validation. A likelihood loss can be near zero.
        pairs = [(a["loss"], b["loss"]) for a, b in zip(own, cpu, strict=False)]
        loss = max(abs(a - b) / max(abs(b), 1) for a, b in pairs)
        norm = abs(own[0]["gradient_norm"] / cpu[0]["gradient_norm"] - 1)
        cells = [*(f"{value:.5g}" for value in pairs[-1]), f"{loss:.2%}", f"{norm:.2%}"]
        faults += ["loss differs"] if loss > tolerance else []
    host = ""
    if "host" in found:
        count = sum(found["host"].values())
        faults += ["device unused"] if count == found["operations"] else []
        kinds = [f"{kind} ({number})" for kind, number in found["host"].items()]
        host = ", ".join([f"{count} of {found['operations']}", *kinds])
    error = f"{found['error']:.0e}" if "error" in found else ""
    return [", ".join(faults) or "ok", *cells, error, host]


def report(names: list[str], precisions: list[str], device: str, seconds: float, work: Path) -> int:
    """Print each row as soon as it is known, and the logs of failures last. Return the status."""
    prepared = in_process(["prepare", str(work)], work, seconds)
    versions = prepared.found.get("versions", {})
    _print_table(["Component", "Version"], *versions.items(), ("Device checked", device))
    if prepared.failure:
        print(f"\nMaking the data {prepared.failure}:\n\n{textwrap.indent(prepared.log, '    ')}")
        return 1
    if device == "GPU" and "GPU" not in versions:
        print('\nTensorFlow finds no GPU. Run `pip install ".[gpu]"`, or add `--device CPU`.')
        return 2

    def run(preset: str, precision: str, on: str | None, folder: RunFolder) -> Outcome:
        task = ["check", preset, precision, on, str(work / "dump"), str(folder.path)]
        outcome = in_process(task, work, seconds)
        if outcome.failure:
            logs[f"{preset}, {precision}, {on or 'CPU reference'}"] = outcome
        return outcome

    print()
    _print_table(_HEADINGS)
    logs: dict[str, Outcome] = {}
    results = []
    for preset in names:
        with tempfile.TemporaryDirectory(dir=work, ignore_cleanup_errors=True) as runs:
            cpu = RunFolder(Path(runs, "cpu"))
            run(preset, "float32", None, cpu)
            for precision in precisions:
                own = _at_first_step(cpu, Path(runs, precision))
                outcome = run(preset, precision, device, own)
                metrics = own.read_metrics(), cpu.read_metrics()
                cells = describe(outcome, *metrics, TOLERANCES[precision])
                results.append(cells[0])
                _print_row([preset, precision, *cells])
                shutil.rmtree(own.path, ignore_errors=True)
    for title, outcome in logs.items():
        print(f"\n{title}: {outcome.failure}\n\n{textwrap.indent(outcome.log, '    ')}")
    return int(set(results) != {"ok"})


def _at_first_step(reference: RunFolder, path: Path) -> RunFolder:
    """Return a run that resumes from the reference's first weights, if it saved them."""
    run = RunFolder(path)
    if 0 in reference.checkpoint_steps():
        state, values = reference.read_checkpoint(0)
        run.write_config(*reference.read_config())
        # Finding the float16 loss scale would skip steps that the reference takes.
        run.write_checkpoint(replace(state, loss_scale=1.0), values)
    return run


def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "unknown"


def _print_table(headings: list[str], *rows: Any) -> None:
    for cells in (headings, ["---"] * len(headings), *rows):
        _print_row(cells)


def _print_row(cells: Any) -> None:
    plain = (" ".join(cell.split()).replace("|", "\\|") for cell in cells)
    print(f"| {' | '.join(plain)} |", flush=True)


def default_presets(published: bool) -> list[str]:
    """Return a preset for each architecture: the small one, if it has one and that is wanted."""
    known = presets()
    names = (a if published or f"{a}-small" not in known else f"{a}-small" for a in architectures())
    return [name for name in names if name in known]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("presets", nargs="*", help="by default, a small one of each architecture")
    parser.add_argument("--published", action="store_true", help="take the published sizes")
    parser.add_argument("--precision", nargs="+", choices=TOLERANCES, default=list(TOLERANCES))
    parser.add_argument("--device", choices=("GPU", "CPU"), default="GPU")
    parser.add_argument("--minutes", type=float, default=20, help="the limit for each run")
    parser.add_argument("--task", type=json.loads, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.task:
        result, name, *arguments = args.task
        with Path(result).open("a", buffering=1) as file:
            for found in {"prepare": prepare, "check": check}[name](*arguments):
                print(json.dumps(found), file=file)
        return 0
    if unknown := sorted(set(args.presets) - set(presets())):
        parser.error(f"{unknown[0]} is not a preset. Choose from {', '.join(presets())}.")
    names = args.presets or default_presets(args.published)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        return report(names, args.precision, args.device, 60 * args.minutes, Path(work))


if __name__ == "__main__":
    sys.exit(main())
