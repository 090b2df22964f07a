"""Times the recalculation of each model in the corpus beside LibreOffice's, with its threads on.

Filldown's time is `recalc_ms` in a new process, so it includes parsing and ordering the formulas.
LibreOffice's is `calculateAll` on a document that it has calculated before, which includes neither.
The exit status is 1 if Filldown is the slower on any model.
"""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

from .engines import libreoffice, recalc_report
from .setting import REFERENCE, require_setting


def corpus_models(part: str) -> list[str]:
    """The paths within the corpus that contain `part`. Exits if there are none."""
    with (REFERENCE / "corpus" / "index.tsv").open() as index:
        entries = csv.DictReader(index, delimiter="\t")
        names = [e["file"] for e in entries if e["kind"] == "model" and part in e["file"]]
    if not names:
        sys.exit("no model has such a path")
    return names


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m bench.compare.models", description=__doc__)
    parser.add_argument("name", nargs="?", default="", help="only models whose path contains this")
    args = parser.parse_args()
    require_setting()
    corpus = REFERENCE / "corpus"
    names = corpus_models(args.name)

    print(f"{'cells':>8}{'groups':>8}{'ms':>9}{'LibreOffice':>13}{'faster by':>11}  model")
    slower = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            theirs = libreoffice(corpus / name, "threads")["median_s"] * 1000
            report = recalc_report(corpus / name, Path(folder))
            ours = report["recalc_ms"]
            slower += ours > theirs
            sizes = f"{sum(report['cells'].values()):>8}{len(report['groups']):>8}"
            print(f"{sizes}{ours:>9.2f}{theirs:>13.2f}{theirs / ours:>10.2f}x  {name}", flush=True)
    if slower:
        sys.exit(f"slower than LibreOffice on {slower} of {len(names)} models")


if __name__ == "__main__":
    try:
        main()
    except ChildProcessError as failure:
        sys.exit(f"failed: {failure}")
