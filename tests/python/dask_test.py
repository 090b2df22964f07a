"""Against a scheduler and two workers, each a process of its own."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import dask.dataframe as dd
import filldown
import numpy as np
import pandas as pd
import pytest
from distributed import Client

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
OUTPUTS = ["noisy", "worth", "verdict", "is_big"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    address = folder / "scheduler.json"
    common = [*LOCAL, "--scheduler-file", address]
    worker = ["worker", *common, "--nthreads", "1", "--no-nanny", "--local-directory", folder]
    commands = [["scheduler", *common, "--port", "0"], worker, worker]
    processes = [subprocess.Popen([sys.executable, "-m", "dask", *each]) for each in commands]
    try:
        with Client(scheduler_file=address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def model(book, path):
    path.unlink()
    return book.compile(["growth"], OUTPUTS)


@pytest.fixture
def frame():
    growth = np.arange(2000) % 101 / 1000
    return pd.DataFrame({"growth": growth, "id": np.arange(2000)}, index=np.arange(2000) * 2)


@pytest.mark.parametrize("partitions", [1, 7])
def test_a_frame_has_the_bits_of_a_local_run(client, model, frame, partitions):
    parts = dd.from_pandas(frame, npartitions=partitions)
    leaves_empty_partitions = "id < 250 or id > 1250"
    expected = model(frame.query(leaves_empty_partitions), seed=7)
    result = filldown.dask.run(model, parts.query(leaves_empty_partitions), seed=7)
    pd.testing.assert_frame_equal(result.compute(), expected, check_exact=True)
    assert result.noisy.tail(1).tolist() == expected.noisy.tail(1).tolist()


def test_files_that_dask_joins_keep_their_scenarios(client, model, frame, tmp_path):
    dd.from_pandas(frame, npartitions=8).to_parquet(tmp_path / "cases")
    result = filldown.dask.run(model, dd.read_parquet(tmp_path / "cases"), seed=7, keep=True)
    assert result.noisy.compute().equals(model(frame, seed=7).noisy)


def test_with_no_seed_the_partitions_draw_different_numbers(client, model, frame):
    result = filldown.dask.run(model, dd.from_pandas(frame * 0, npartitions=4))
    assert result.noisy.compute().is_unique


@pytest.mark.parametrize("partitions", [None, 1, 13])
def test_a_summary_has_the_bits_of_a_local_one(client, model, partitions):
    how = {"seed": 7, "vary": {"growth": "normal(0.05,0.01)"}}
    expected = model.simulate(20_000, **how)
    assert filldown.dask.simulate(model, 20_000, partitions=partitions, **how) == expected


def test_a_worker_that_is_killed_in_mid_run_changes_no_bit(client, book_of):
    model = book_of({"slow": "=SUM(SIN(RANDARRAY(5000)))"}).compile(outputs=["slow"])
    victim, pid = client.run(os.getpid).popitem()
    killed = threading.Event()

    def kill_once_it_is_busy():
        while not any("tally" in json.dumps(key) for key in client.processing().get(victim, ())):
            time.sleep(0.005)
        os.kill(pid, signal.SIGKILL)
        killed.set()

    threading.Thread(target=kill_once_it_is_busy, daemon=True).start()
    result = filldown.dask.simulate(model, 5000, seed=7, partitions=8)
    assert killed.is_set() and len(client.nthreads()) == 1
    assert result == model.simulate(5000, seed=7)
