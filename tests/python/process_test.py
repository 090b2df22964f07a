"""Threads, signals and child processes."""

import multiprocessing
import os
import signal
import threading

import filldown
import numpy as np
import pytest

# Hours of work for the rows below.
SLOW = "SUMPRODUCT(SIN(SEQUENCE(20000)*{}))"
ROWS = {"x": np.arange(2e6)}


@pytest.mark.parametrize("call", ["evaluate", "run", "simulate", "solve"])
def test_another_thread_runs_meanwhile_and_its_interrupt_ends_a_long_call(book_of, call):
    book = book_of({"x": 1, "y": 1, "slow": "=y+" + SLOW.format("x")})
    model = book.compile(["x"], ["slow"])
    calls = {
        "evaluate": lambda: filldown.evaluate("=" + SLOW.format("[@x]"), ROWS),
        "run": lambda: model(ROWS),
        "simulate": lambda: model.simulate(10**9, vary={"x": "uniform(0,1)"}),
        "solve": lambda: model.solve(ROWS, 5, change="y"),
    }
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        calls[call]()
    assert model({"x": 0}) == {"slow": 1}


def test_a_recalculation_that_is_stopped_starts_again(book):
    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        book.recalculate(progress=stop)
    assert book["total"] == 6


def work(model, book, path):
    book["growth"] = 0
    book.save(path)
    doubled = filldown.evaluate("=[@x]*2", {"x": np.arange(3e5)})
    return model({"growth": np.zeros(500), "wacc": 0.5})["worth"].sum(), doubled[-1]


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_child_processes_work_after_the_parent_has(model, book, tmp_path, method):
    filldown.evaluate("=[@x]*2", {"x": np.arange(3e5)}, backend="opencl")
    expected = work(model, book, tmp_path / "parent.xlsx")
    with multiprocessing.get_context(method).Pool(2) as pool:
        tasks = [(model, book, tmp_path / f"{i}.xlsx") for i in range(2)]
        assert pool.starmap_async(work, tasks).get(120) == [expected] * 2
    assert filldown.open(tmp_path / "1.xlsx")["worth"] == 1000
