"""Training steps at the published sizes, on real clips that each side batches in its own way."""

from old_models import HOP, RATE
from preprocessing import our_dump
from turns import Bench, Side, print_header, print_row, total

BATCH = 4
# A step of the old Tacotron 2 takes most of a minute.
_STEPS = {"tacotron2": 2}
_USUAL_STEPS = 8


def compare(bench: Bench) -> None:
    dump, square = our_dump(bench), Side(bench, "ours", "matmul")
    square.warm_up()
    peak = max(each["operations"] / each["seconds"] for each in (square.ask() for _ in range(10)))
    square.close()
    print(f"\nA large matmul runs at {peak / 1e9:.0f} GFLOP/s. Each pair is ours, then 1.8's.")
    print_header(
        *("Training", "Audio seconds a second", "Ratio", "Ratio, counting padding as audio"),
        *("Share of the matmul", "First step, s", "Peak memory, MB", "Of that, libraries"),
    )
    for name in bench.models:
        _compare_model(bench, name, str(dump), peak)


def _compare_model(bench: Bench, name: str, dump: str, peak: float) -> None:
    sides, starts = [], []
    for side in ("ours", "old"):
        sides.append(Side(bench, side, "trainer", name, dump, BATCH))
        starts.append(sides[-1].warm_up())
    turns = [[side.ask() for side in sides] for _ in range(_STEPS.get(name, _USUAL_STEPS))]
    memory = [side.peak_memory() for side in sides]
    mapped = [side.mapped_memory() for side in sides]
    operations = sides[0].ask("count")["operations"]
    for side in sides:
        side.close()
    real, padded = (
        [total(steps, key) / total(steps, "seconds") for steps in zip(*turns, strict=True)]
        for key in ("frames", "padded")
    )
    print_row(
        f"`{name}`",
        " / ".join(f"{frames * HOP / RATE:.3g}" for frames in real),
        *(f"{ours / old:.2f}" for ours, old in (real, padded)),
        " / ".join(f"{frames * operations / peak:.0%}" for frames in padded),
        " / ".join(f"{seconds:.0f}" for seconds in starts),
        *(" / ".join(f"{size:,.0f}" for size in sizes) for sizes in (memory, mapped)),
    )
