"""Models on a Dask cluster, with the bits of a local run.

Each task uses one thread, so give a worker a thread for each of its cores.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import dask
from dask.system import CPU_COUNT

from ._frames import Errors
from ._model import Labels, Model
from ._settings import seed_or_new
from ._simulation import PERCENTILES, Simulation, Thresholds
from ._values import Error, Progress


def _run_partition(rows: Any, span: Any, model: Model, options: dict[str, Any]) -> Any:
    first, end = span.iloc[0].tolist()
    if end >= 0 and end - first != len(rows):
        raise Error("a partition has changed its length since it was counted; persist the frame")
    return model(rows, first=first, threads=1, **options)


def run(
    model: Model,
    frame: Any,
    *,
    keep: bool = False,
    errors: Errors = "null",
    seed: int | None = None,
) -> Any:
    """As `model(frame)`, for a Dask data frame. The result is lazy, and has the same partitions.

    With a seed, this first counts the rows of each partition, so that row i is scenario i however
    the frame is cut.
    """
    import dask.dataframe
    import pandas

    options: dict[str, Any] = {"keep": keep, "errors": errors, "seed": seed_or_new(seed)}
    meta = model(frame._meta, **options)
    # Dask may still join partitions as it optimises.
    frame = (frame if keep or not model.inputs else frame[model.inputs]).optimize()
    if seed is None:
        spans = [(number << 36, -1) for number in range(frame.npartitions)]
    else:
        lengths = frame.map_partitions(len).compute()
        spans = list(itertools.pairwise(itertools.accumulate(lengths, initial=0)))
    by_partition = dask.dataframe.from_pandas(pandas.DataFrame(spans), chunksize=1)
    return dask.dataframe.map_partitions(
        _run_partition,
        frame,
        by_partition,
        dask.delayed(model),
        options,
        meta=meta,
        align_dataframes=False,
        enforce_metadata=False,
    )


def _tally(model: Model, vary: Labels, plan: bytes, first: int, end: int) -> Any:
    return model._trials(vary).core.tally(plan, first, end - first, 1)


def _threads() -> int:
    client = getattr(dask.base.get_scheduler(), "__self__", None)
    return int(sum(client.nthreads().values()) if client else 0) or int(CPU_COUNT)


def simulate(
    model: Model,
    trials: int,
    *,
    seed: int | None = None,
    vary: Mapping[str, str] | None = None,
    percentiles: Sequence[float] = PERCENTILES,
    thresholds: Thresholds | None = None,
    partitions: int | None = None,
    progress: Progress | None = None,
) -> Simulation:
    """As `model.simulate`, on the current Dask client or scheduler. Only tallies come back.

    The trials run in a few rounds, each several times the one before.

    Args:
        partitions: The most tasks in a round. By default, up to eight for each thread of the
            cluster.
        progress: Called after each round.
    """
    if partitions is not None and partitions < 1:
        raise Error("there must be a partition")
    varied, question = model._question(trials, seed, vary, percentiles, thresholds)
    core = model._trials(varied).core
    rounds = core.start(question.options())
    shared = dask.delayed(model)
    while current := rounds.round():
        first, count, plan = current
        # A task costs Dask about a millisecond.
        tasks = min(count, partitions or _threads() * min(1 + count // 10**6, 8))
        cuts = [first + count * i // tasks for i in range(tasks + 1)]
        shared_plan = dask.delayed(plan)
        pieces = [
            dask.delayed(_tally)(shared, varied, shared_plan, *cut)
            for cut in itertools.pairwise(cuts)
        ]
        for tally in dask.compute(*pieces):
            rounds.add(tally)
        if progress:
            progress(first + count, question.trials)
    return question.answer(core.summary(rounds))
