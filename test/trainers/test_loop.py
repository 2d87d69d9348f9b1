"""The loop's policy, with a fake step and a fake clock. No graph is traced."""

import errno
import itertools
import math
import signal

import keras
import numpy as np
import pytest
from support.training import checkpoint, checkpoint_steps, metrics

from tensorflow_tts.core.errors import RunError, StoredError
from tensorflow_tts.store.run import RunFolder, TrainerState
from tensorflow_tts.trainers.checkpoints import CheckpointManager
from tensorflow_tts.trainers.guard import LossScaler, NonFiniteGuard
from tensorflow_tts.trainers.loop import StopCondition, TrainingLoop
from tensorflow_tts.trainers.metrics import MetricsLogger, ProgressBar
from tensorflow_tts.trainers.step import StepResult
from tensorflow_tts.trainers.stopping import EarlyStopping, ScheduleFitter
from tensorflow_tts.trainers.validation import Validator


class Task:
    """One weight that counts the updates, and a clock on which each step takes a second.

    `fault(state)` names what goes wrong at a step, and `score(step)` is the held-out loss.
    """

    def __init__(self, path, fault=lambda state: None, score=lambda step: 1 / (step + 1)):
        path.mkdir(exist_ok=True)
        self.run, self.fault, self.score = RunFolder(path), fault, score
        self.weight, self.now = keras.Variable(0.0), 0.0
        self.saved, self.lengths, self.stored_lengths = {}, [], []

    def step(self, batch, state, *, length, votes):
        assert batch == state.step
        self.now += 1
        self.lengths.append(length)
        fault = self.fault(state)
        finite = fault not in ("loss", "gradient")
        if finite:
            self.weight.assign_add(math.inf if fault == "weights" else 1.0)
        return StepResult(
            finite=finite,
            clips=["good", "bad"],
            losses={"mel": np.array([1.0, math.nan if fault == "loss" else 1.0])},
            norms={"model": 1.0 if finite else math.inf},
            votes=votes,
            metrics={"audio_seconds": 5.0} | ({"loss": float(state.step)} if finite else {}),
        )

    def batches(self, state):
        return itertools.count(state.step)

    def save_model(self, folder):
        self.saved[folder.name] = float(self.weight.numpy())

    def train(
        self,
        steps=None,
        *,
        seconds=math.inf,
        length=100,
        most_steps=math.inf,
        log_every=1,
        validate_every=1000,
        checkpoint_every=1000,
        keep=100,
        retries=3,
        patience=None,
        float16=False,
        workers=1,
        also_at=(),
        check=lambda step, values: None,
    ):
        checkpoints = CheckpointManager(
            self.run, {"weight": self.weight}, self.save_model, checkpoint_every, keep
        )
        logger = MetricsLogger(self.run, log_every, check)
        validator = Validator(
            logger=logger,
            every=validate_every,
            also_at=also_at,
            evaluate=lambda step: [("held-out", {"loss": self.score(step + 1)})],
            score="loss",
            save_model=self.save_model,
        )
        loop = TrainingLoop(
            step=self.step,
            batches=self.batches,
            callbacks=[
                *([LossScaler()] if float16 else []),
                NonFiniteGuard(checkpoints, retries),
                ProgressBar(),
                ScheduleFitter(0.5, self.stored_lengths.append),
                logger,
                validator,
                EarlyStopping(patience),
                checkpoints,
            ],
            stop=StopCondition(steps, seconds, self.now, most_steps),
            length=length,
            state=checkpoints.restore() or TrainerState(),
            clock=lambda: self.now,
            workers=workers,
        )
        with loop.stop.catching_signals():
            loop.run()
        logger.close()
        return loop


def logged_steps(run, split="train"):
    return [line["step"] for line in metrics(run, split)]


def test_each_callback_acts_at_its_interval_and_at_the_end(run):
    task = Task(run, score=lambda step: step)
    task.train(11, log_every=4, validate_every=5, checkpoint_every=3, also_at=(2,))
    assert [(line["step"], line["loss"]) for line in metrics(run)] == [(4, 1.5), (8, 5.5), (11, 9)]
    assert {line["audio_seconds_per_second"] for line in metrics(run)} == {5}
    assert logged_steps(run, "valid") == [2, 5, 10, 11]
    assert checkpoint_steps(run) == [0, 2, 3, 6, 9, 11]


def test_a_run_ends_at_its_planned_length_and_then_takes_no_more_steps(run):
    assert Task(run).train(length=7).state.step == 7
    again = Task(run)
    assert again.train(3).state.step == 7
    assert again.now == 0 and again.saved == {"model": 7}


def test_a_setback_is_flagged_once_and_the_best_is_kept(run, caplog):
    task = Task(run, score=lambda step: 1 + abs(step - 8))
    loop = task.train(40, validate_every=4, checkpoint_every=2, keep=2)
    assert (loop.state.best_step, loop.state.best_score) == (8, 1)
    assert checkpoint_steps(run) == [8, 38, 40]
    assert task.saved == {"best": 8, "model": 40}
    assert caplog.text.count("has risen to 5.000, from 1.000 at step 8") == 1
    assert caplog.text.count("has risen") == 1


def test_a_best_model_that_cannot_be_saved_does_not_count(run, caplog):
    class Full(Task):
        def save_model(self, folder):
            if folder.name == "best":
                raise OSError(errno.ENOSPC, "No space left on device")

    assert Full(run).train(2).state.best_step is None
    assert "best (No space left on device)" in caplog.text


def test_the_base_is_scored_once_and_stays_the_best_until_it_is_beaten(run):
    task = Task(run, score=lambda step: step)
    task.train(0, also_at=(0,))
    assert task.train(2, also_at=(0,)).state.best_step == 0
    assert logged_steps(run, "valid") == [0, 2] and task.saved["best"] == 0


def test_only_the_first_warning_about_the_metrics_is_shown(run, caplog):
    Task(run).train(5, check=lambda step, values: f"Odd at {step}." if step > 2 else None)
    assert [text for text in caplog.messages if text.startswith("Odd")] == ["Odd at 3."]


def test_early_stopping_counts_validations_in_a_row_across_a_resume(run, caplog):
    scores = {2: 5, 4: 6, 6: 7, 8: 4, 10: 4, 12: math.nan}
    task = Task(run, score=lambda step: scores.get(step, 9))
    task.train(10, validate_every=2, patience=3)
    loop = task.train(validate_every=2, patience=3)
    assert (loop.state.step, task.saved) == (14, {"best": 8, "model": 14})
    assert "Stopping early, after 3 validations" in caplog.text
    assert task.train(validate_every=2, patience=3).state.step == 14
    assert task.train(validate_every=2, patience=5).state.step == 18


def test_workers_stop_early_together_by_voting_in_one_more_step(run):
    task = Task(run, score=lambda step: step)
    assert task.train(validate_every=5, patience=1, workers=2).state.step == 11


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("loss", "the mel loss was not finite on bad."),
        ("gradient", "the model gradient was not finite on good"),
    ],
)
def test_a_skipped_step_is_counted_and_named(run, caplog, fault, message):
    loop = Task(run, lambda state: fault if state.step == 2 else None).train(4)
    assert loop.state.skipped == 1
    assert f"Skipped step 3 and changed nothing: {message}" in caplog.text
    assert [line["loss"] for line in metrics(run)] == [0, 1, None, 3]
    assert [line["skipped_steps"] for line in metrics(run)] == [0, 0, 1, 1]


def test_lasting_failure_goes_back_to_a_checkpoint_from_before_it(run, caplog):
    task = Task(run, lambda state: "loss" if state.step >= 6 and state.attempt < 2 else None)
    loop = task.train(30, checkpoint_every=4, validate_every=15)
    assert caplog.text.count("Going back to step 8 with a new seed") == 2
    assert (loop.state.step, loop.state.attempt, task.saved["model"]) == (30, 2, 28)
    assert logged_steps(run) == list(range(1, 31))
    assert logged_steps(run, "valid") == [15, 30]


def test_retries_are_bounded_and_the_last_good_checkpoint_is_named(run, caplog):
    task = Task(run, lambda state: "loss")
    with pytest.raises(RunError, match=r"step 15.*good checkpoint is .*step-00000000.*learning_r"):
        task.train(500, retries=2)
    assert caplog.text.count("Going back") == 2 and task.now == 3 * 15


def test_a_run_that_ends_while_it_is_failing_is_not_saved(run):
    with pytest.raises(RunError, match="stopped at step 9"):
        Task(run, lambda state: "loss" if state.step >= 6 else None).train(9, checkpoint_every=5)
    assert checkpoint_steps(run) == [0, 5]


@pytest.mark.parametrize(("workers", "tries"), [(1, 3), (2, 0)])
def test_weights_that_overflow_are_never_saved(run, caplog, workers, tries):
    task = Task(run, lambda state: "weights" if state.step == 2 else None)
    with pytest.raises(RunError, match="the weights were not finite"):
        task.train(9, checkpoint_every=1, workers=workers)
    assert checkpoint_steps(run) == [0, 1, 2] and checkpoint(run)["weight"] == 2
    assert caplog.text.count("Going back") == tries


def test_the_loss_scale_halves_on_overflow_and_doubles_after_steady_steps(run):
    task = Task(run, lambda state: "gradient" if state.loss_scale > 512 else None)
    state = task.train(2005, log_every=2, float16=True).state
    scales = {line["step"]: line["loss_scale"] for line in metrics(run)}
    assert [scales[step] for step in (2, 4, 2002)] == [1024, 512, 512]
    # It doubled at step 2003, overflowed at 2004, and has been steady for one step.
    assert (state.loss_scale, state.steady_steps, state.skipped) == (512, 1, 0)
    assert task.saved["model"] == 2005 - 4


def test_an_overflow_at_a_scale_of_one_is_a_fault(run):
    with pytest.raises(RunError, match=rf"step {12 + 15},.*the model gradient"):
        Task(run, lambda state: "gradient").train(99, float16=True, retries=0)


def test_a_time_limit_fits_the_schedule_once_its_hold_has_passed(run):
    task = Task(run)
    assert task.train(seconds=200, length=math.inf).state.step == 201
    assert task.stored_lengths == [197]
    assert task.lengths == [math.inf] * 101 + [197] * 100


@pytest.mark.parametrize(("most_steps", "length", "last"), [(40, 40, 40), (1000, 197, 201)])
def test_the_schedule_ends_with_the_time_or_the_most_steps(run, most_steps, length, last):
    task = Task(run)
    assert task.train(seconds=200, length=math.inf, most_steps=most_steps).state.step == last
    assert task.stored_lengths == [length] == task.lengths[-1:]


def test_a_time_limit_leaves_a_planned_length_alone_and_yields_to_steps(run):
    task = Task(run)
    assert task.train(seconds=10, length=5).state.step == 11
    assert task.train(14, seconds=10, length=5).state.step == 14
    assert set(task.lengths) == {5} and not task.stored_lengths


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_without_validating_and_restores_the_handler(run, number):
    handler = signal.getsignal(number)
    loop = Task(run, lambda state: state.step == 4 and signal.raise_signal(number)).train()
    assert loop.interrupted and loop.stop.received == number
    assert checkpoint_steps(run)[-1] == logged_steps(run)[-1] == 6
    assert not logged_steps(run, "valid") and signal.getsignal(number) is handler


def test_a_second_ctrl_c_stops_at_once(run):
    with pytest.raises(KeyboardInterrupt):
        Task(run, lambda state: signal.raise_signal(signal.SIGINT)).train()
    assert checkpoint_steps(run) == [0]


def test_data_that_fails_stops_the_run_after_saving_it(run):
    class Short(Task):
        def batches(self, state):
            yield from range(3)
            raise StoredError("The dump changed.")

    with pytest.raises(StoredError, match="The dump changed"):
        Short(run).train()
    assert checkpoint_steps(run) == [0, 3]


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:-1] + b"\x55"])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(run, caplog, damage):
    Task(run).train(6, checkpoint_every=4)
    path = run / "checkpoints" / "step-00000006.safetensors"
    path.write_bytes(damage(path.read_bytes()))
    with (run / "metrics.jsonl").open("a") as log:
        log.write('{"step": 1, "spl')
    again = Task(run)
    again.train(6)
    assert f"{path} is damaged" in caplog.text
    assert again.now == 2 and checkpoint(run)["weight"] == 6
    assert logged_steps(run) == list(range(1, 7))


def test_a_run_with_no_whole_checkpoint_is_refused_and_not_restarted(run):
    Task(run).train(1)
    for path in (run / "checkpoints").iterdir():
        path.write_bytes(b"")
    with pytest.raises(StoredError, match="Every checkpoint"):
        Task(run).train(2)
