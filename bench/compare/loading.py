"""Times the loading of each model in the corpus beside python-calamine's read of all its sheets.

Filldown's time is `load_ms`, in which it reads values, formulas, names and number formats.
Calamine reads only values, and is not asked to make Python objects of them. Each run is a new
process, whose start is not counted. The two take turns, and each has the best of its runs.
It needs python-calamine from PyPI. The exit status is 1 if Filldown is the slower on most
models, or on their geometric mean.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from .models import corpus_models
from .setting import BUILD, REFERENCE, json_lines, require_setting

CALAMINE = """
import json, sys, time
from python_calamine import CalamineWorkbook
start = time.perf_counter()
book = CalamineWorkbook.from_path(sys.argv[1])
sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
print(json.dumps({"load_ms": 1000 * (time.perf_counter() - start)}))
"""


def time_both(book: Path, report: Path) -> tuple[float, float]:
    """Filldown's milliseconds, and calamine's."""
    output = report.with_name(f"out{book.suffix}")
    json_lines(BUILD / "filldown", "recalc", book, "-o", output, "--report", report)
    (theirs,) = json_lines(sys.executable, "-c", CALAMINE, book)
    return json.loads(report.read_text())["load_ms"], theirs["load_ms"]


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m bench.compare.loading", description=__doc__)
    parser.add_argument("name", nargs="?", default="", help="only models whose path contains this")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    require_setting()

    print(f"{'ms':>9}{'calamine':>10}{'faster by':>11}  model")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for name in corpus_models(args.name):
            book, report = REFERENCE / "corpus" / name, Path(folder) / "report.json"
            runs = [time_both(book, report) for _ in range(args.runs)]
            ours, theirs = map(min, zip(*runs, strict=True))
            ratios.append(theirs / ours)
            print(f"{ours:>9.2f}{theirs:>10.2f}{ratios[-1]:>10.2f}x  {name}", flush=True)
    median, mean = statistics.median(ratios), statistics.geometric_mean(ratios)
    print(f"faster on {sum(ratio > 1 for ratio in ratios)} of {len(ratios)} models", end=": ")
    print(f"{median:.2f}x at the median, and {mean:.2f}x on the geometric mean")
    if min(median, mean) < 1:
        sys.exit("slower than calamine")


if __name__ == "__main__":
    try:
        main()
    except ChildProcessError as failure:
        sys.exit(f"failed: {failure}")
