"""Times the Python package beside filldown-bench, and on one Dask worker and on two.

build/venv/bin/python bench/python_speed.py frames|dask [MODEL --inputs TABLE --output CELL ...]

With no model, `frames` times `evaluate` on the `pmt` workload.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[1] / "build" / "release"
sys.path.insert(0, str(BUILD / "python"))

import filldown  # noqa: E402
import numpy as np  # noqa: E402
import polars  # noqa: E402

ROUNDS = 3


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_seconds(call: Callable[[], object]) -> float:
    count = max(3, int(0.5 / seconds_of(call)))
    return statistics.median(seconds_of(call) for _ in range(count))


def compare(call: Callable[[Any], object], frame: Any, key: str, *arguments: str) -> None:
    """The sides take turns, and each has its best round."""
    command = [str(BUILD / "filldown-bench"), *arguments, "--backend", "cpu", "--json"]
    frames = {"pandas": frame.to_pandas(), "polars": frame}
    times: dict[str, list[float]] = {"c++": [], "pandas": [], "polars": []}
    for _ in range(ROUNDS):
        times["c++"].append(json.loads(subprocess.check_output(command))[key])
        for name, each in frames.items():
            times[name].append(median_seconds(partial(call, each)) * 1e9 / len(each))
    for name, rounds in times.items():
        print(f"{name}: {min(rounds):.1f} ns a row, {min(rounds) / min(times['c++']):.2f} times")
    row = frame.row(0, named=True)
    call(row)
    print(f"one row, as a dict: {median_seconds(partial(call, row)) * 1e6:.1f} us")


def time_evaluate() -> None:
    random, rows = np.random.default_rng(1), 1_000_000
    columns = {
        "rate": random.uniform(0.01, 0.12, rows),
        "months": 12.0 * random.integers(1, 31, rows),
        "loan": random.uniform(1e4, 5e5, rows),
    }
    call = partial(filldown.evaluate, "=PMT([@rate]/12,[@months],-[@loan])", backend="cpu")
    compare(call, polars.DataFrame(columns), "ns_per_cell", "pmt", "--rows", str(rows))


def time_dask(model: Any, trials: int) -> None:
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    local["worker_dashboard_address"] = local["dashboard_address"]
    simulate = partial(filldown.dask.simulate, model, seed=7)
    for workers in 1, 2:
        with Client(n_workers=workers, threads_per_worker=1, **local):
            first = seconds_of(partial(simulate, 1000))
            tasks = [seconds_of(partial(simulate, 1000, partitions=n)) for n in (10, 510)]
            print(
                f"{workers} workers: first call {first:.2f} s, "
                f"{(tasks[1] - tasks[0]) / 500 * 1e3:.1f} ms a task, "
                f"{trials:,} trials in {seconds_of(partial(simulate, trials)):.2f} s"
            )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["frames", "dask"])
    parser.add_argument("model", nargs="?")
    parser.add_argument("--inputs")
    parser.add_argument("--output", nargs="+")
    parser.add_argument("--trials", type=int, default=10**6)
    args = parser.parse_args()
    if args.model is None:
        return time_evaluate()
    book = filldown.open(args.model, backend="cpu")
    if args.what == "dask":
        return time_dask(book.compile(outputs=args.output), args.trials)
    frame = polars.read_csv(args.inputs)
    arguments = ["--model", args.model, "--inputs", args.inputs, "--output", *args.output]
    compare(book.compile(frame.columns, args.output), frame, "ns_per_scenario", *arguments)


if __name__ == "__main__":
    main()
