import subprocess
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from synth_pipeline.algorithms import lstm
from synth_pipeline.algorithms.lstm import Sequences, Task, cuda_available, predict
from synth_pipeline.algorithms.lstm.windows import Examples

in_process = pytest.mark.skipif(sys.platform == "darwin", reason="loads torch into this process")


def sequences(values, lengths, labels):
    offsets = np.r_[0, np.cumsum(lengths)].astype(np.int64)
    return Sequences(np.asarray(values, np.float32), offsets, np.asarray(labels, np.int64))


def solve(train, test, *, per_step=False, classes=2, device="cpu"):
    options = {"classes": classes, "per_step": per_step, "device": device}
    return predict([Task(train, test)], seeds=[0], threads=1, **options)[0][0]


def levels(lengths, labels, seed=0, noise=0.2):
    """Sessions whose first feature lies near +1 for an odd label and near -1 for an even one."""
    values = np.random.default_rng(seed).normal(0, noise, (sum(lengths), 2))
    values[:, 0] += np.repeat(np.asarray(labels) % 2 * 2 - 1, lengths)
    return sequences(values, lengths, labels)


def a_before_b(count, seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(4, 30, count)
    tokens, labels = [], []
    for length in lengths:
        session = rng.integers(2, 5, length)
        a, b = rng.choice(length, 2, replace=False)
        session[[a, b]] = 0, 1
        tokens.append(session)
        labels.append(a < b)
    values = np.eye(5)[np.concatenate(tokens)]
    return sequences((values - values.mean(0)) / values.std(0), lengths, labels)


def xor_of_earlier_steps(lengths, seed, lag=2):
    bits = np.random.default_rng(seed).integers(0, 2, (sum(lengths), 3))
    labels = np.roll(bits[:, 0], 1) ^ np.roll(bits[:, 0], lag)
    labels[np.concatenate([np.arange(length) for length in lengths]) < lag] = -1
    return sequences(2 * bits - 1, lengths, labels)


def accuracy(predicted, test):
    return (predicted == test.labels)[test.labels >= 0].mean()


def test_learns_which_event_came_first():
    test = a_before_b(200, seed=1)
    assert accuracy(solve(a_before_b(300, seed=0), test), test) > 0.97


@pytest.mark.parametrize("lengths", [[200_000], [1, 2, 9, 20, 70] * 20])
def test_learns_a_function_of_earlier_steps_across_window_cuts(lengths):
    test = xor_of_earlier_steps(lengths, seed=1)
    predicted = solve(xor_of_earlier_steps(lengths, seed=0), test, per_step=True)
    assert predicted.shape == test.labels.shape
    assert accuracy(predicted, test) > 0.995


def test_training_outlasts_an_initial_plateau():
    train, test = (xor_of_earlier_steps([20_000], seed, lag=11) for seed in (0, 1))
    assert accuracy(solve(train, test, per_step=True), test) > 0.95


@pytest.mark.parametrize("per_step", [False, True])
def test_a_rare_class_weighs_as_much_as_a_common_one(per_step):
    """Unweighted training would find 3 in 10 of the rare class; the best balanced rule finds 8."""

    def table(labels, seed):
        rows = levels([1] * len(labels), labels, seed, noise=1)
        return replace(rows, offsets=rows.offsets[::4]) if per_step else rows

    train = table(np.random.default_rng(0).random(4_000) < 0.05, seed=1)
    test = table(np.arange(2_000) % 2, seed=2)
    hits = solve(train, test, per_step=per_step) == test.labels
    assert min(hits[::2].mean(), hits[1::2].mean()) > 0.72


def test_unlabelled_rows_are_left_out():
    rng = np.random.default_rng(0)
    test = replace(levels([1] * 2_000, rng.integers(0, 2, 2_000)), offsets=np.arange(0, 2_001, 4))
    train = replace(test, labels=np.where(rng.random(2_000) < 0.1, test.labels, -1))
    assert accuracy(solve(train, test, per_step=True), test) > 0.99


def test_two_sessions_are_enough_and_absent_classes_are_never_predicted():
    test = levels([3, 1, 5, 4], [0, 3, 1, 2], seed=1)
    assert solve(levels([4, 4], [3, 2]), test, classes=5).tolist() == [2, 3, 3, 2]


@pytest.mark.parametrize("per_step", [False, True])
@pytest.mark.parametrize(("lengths", "label"), [([1], 1), ([3, 2], 1), ([3], -1), ([], -1)])
def test_one_class_or_none_gives_a_constant(lengths, label, per_step):
    labels = [label] * (sum(lengths) if per_step else len(lengths))
    train = sequences(np.ones((sum(lengths), 2)), lengths, labels)
    predicted = solve(train, levels([2, 3], [0, 1]), per_step=per_step)
    assert predicted.dtype == np.int64
    assert predicted.tolist() == [label] * (5 if per_step else 2)


def test_very_uneven_lengths_and_infinite_values():
    lengths = [1] * 60 + [2, 7, 129, 3_000, 20_000, 0]
    labels = np.arange(len(lengths)) % 2
    train, test = levels(lengths, labels), levels(lengths[:-1], 1 - labels[:-1], seed=1)
    train.values[-1, 1] = test.values[-1, 1] = np.inf
    assert accuracy(solve(train, test), test) == 1


def test_a_session_is_judged_by_all_its_windows():
    test = levels([100, 800, 100], [0, 1, 0])
    test = sequences(np.r_[test.values, -test.values], [1_000, 1_000], [1, 0])
    assert solve(levels([5] * 20, np.arange(20) % 2), test).tolist() == [1, 0]


def test_no_features_and_no_test_sessions():
    train = sequences(np.empty((4, 0)), [2, 2], [0, 1, 0, 1])
    assert solve(train, train, per_step=True).tolist() == [0, 1, 0, 1]
    assert solve(train, sequences(np.empty((0, 0)), [], []), per_step=True).shape == (0,)


@in_process
@pytest.mark.parametrize("per_step", [False, True])
def test_padding_and_other_sessions_change_no_prediction(per_step, monkeypatch):
    from synth_pipeline.algorithms.lstm import network as model

    rng = np.random.default_rng(0)
    network = model.Network(3, 20, per_step, rng)
    network.head.bias.data.zero_()
    offsets = np.r_[0, rng.choice([1, 2, 5, 30, 49, 300], 40).cumsum()]
    values = rng.normal(0, 3, (offsets[-1], 3)).astype(np.float32)
    alone = [
        model.classify(network, session, np.array([0, len(session)]), per_step)
        for session in np.split(values, offsets[1:-1])
    ]
    monkeypatch.setattr(model, "BLOCK_SESSIONS", 16)
    together = model.classify(network, values, offsets, per_step)
    assert len(set(together)) > 3
    np.testing.assert_array_equal(together, np.concatenate(alone))


@in_process
def test_a_step_is_predicted_without_later_rows():
    from synth_pipeline.algorithms.lstm import network as model

    rng = np.random.default_rng(0)
    network = model.Network(3, 20, True, rng)
    values = rng.normal(0, 3, (300, 3)).astype(np.float32)
    whole = model.classify(network, values, np.array([0, 300]), True)
    for rows in (1, 48, 49, 170):
        start = model.classify(network, values[:rows], np.array([0, rows]), True)
        np.testing.assert_array_equal(start, whole[:rows])


@in_process
def test_whole_sessions_of_each_common_class_are_held_back():
    train = levels([300] * 44, [0] * 28 + [1] * 14 + [2] * 2)
    examples = Examples(train.values, train.offsets, train.labels, False)
    kept, held = (set(examples.session[w]) for w in examples.split(np.random.default_rng(0)))
    assert kept == set(range(44)) - held
    assert sorted(train.labels[list(held)]) == [0, 0, 0, 0, 1, 1]


def noisy_task(seed=0):
    """Test rows so noisy that any change of the weights shows in the predictions."""
    labels = np.arange(2_000) % 2
    return Task(levels([3] * 30, labels[:30], seed), levels([3] * 2_000, labels, seed, noise=5))


def test_predictions_depend_on_the_task_and_the_seed_alone():
    options = {"classes": 2, "per_step": False, "device": "cpu"}
    _, together = predict([noisy_task(1), noisy_task()], seeds=[0, 1], threads=3, **options)
    [alone] = predict([noisy_task()], seeds=[1], threads=1, **options)
    assert (together.shape, together.dtype) == ((2, 2_000), np.int64)
    np.testing.assert_array_equal(together[1], alone[0])
    assert (together[0] != together[1]).any()


@in_process
def test_torch_is_left_as_it_was_found():
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    state = torch.get_rng_state()
    try:
        task = noisy_task()
        solve(task.train, task.test)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(threads)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.tensor(1e-40) * 2 > 0


def test_on_macos_an_unguarded_script_gets_the_same_result_without_torch(tmp_path):
    task = noisy_task()
    np.savez(tmp_path / "task.npz", *vars(task.train).values(), *vars(task.test).values())
    script = f"""
        import sys
        sys.path.insert(0, {str(Path(lstm.__file__).parents[2])!r})
        import numpy as np
        from synth_pipeline.algorithms.lstm import Sequences, Task, cuda_available, predict

        print("started")
        arrays = list(np.load("task.npz").values())
        task = Task(Sequences(*arrays[:3]), Sequences(*arrays[3:]))
        sys.platform = "darwin"
        [result] = predict([task], classes=2, per_step=False, seeds=[0], device="cpu", threads=2)
        np.save("result.npy", result[0])
        print(cuda_available(), "torch" in sys.modules)
    """
    (tmp_path / "script.py").write_text(textwrap.dedent(script))
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert output.split() == ["started", "False", "False"]
    np.testing.assert_array_equal(np.load(tmp_path / "result.npy"), solve(task.train, task.test))


def test_a_failed_child_process_is_reported(monkeypatch, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('a broken install')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    task = noisy_task()
    with pytest.raises(RuntimeError, match="a broken install"):
        solve(task.train, task.test)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"values": np.full((4, 2), np.nan)}, "NaN"),
        ({"values": np.zeros((4, 3))}, "same features"),
        ({"offsets": np.array([0, 2, 3])}, "offsets"),
        ({"labels": np.array([0, 1, 0, 1])}, "one per session"),
        ({"labels": np.array([0, 2])}, "from -1 to 1"),
    ],
)
def test_malformed_input_is_refused(change, message):
    good = levels([2, 2], [0, 1])
    with pytest.raises(ValueError, match=message):
        solve(replace(good, **change), good)


def test_learns_on_a_gpu():
    if not cuda_available():
        pytest.skip("needs a GPU")
    test = a_before_b(200, seed=1)
    assert accuracy(solve(a_before_b(300, seed=0), test, device="cuda"), test) > 0.97
    steps = xor_of_earlier_steps([5_000], seed=0)
    assert accuracy(solve(steps, steps, per_step=True, device="cuda"), steps) > 0.99
