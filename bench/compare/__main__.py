"""Times Filldown beside its peers, on the same data, and checks that the answers agree.

Needs the tools in $FILLDOWN_REFERENCE_DIR; Debian's libreoffice-calc, python3-psutil,
python3-uno, python3-xlsxwriter and time; and numexpr, polars, scipy, formualizer and ironcalc
from PyPI.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import arrays, chart, engines
from .setting import require_setting, tool
from .sheet import Sheet

FEWEST_ROWS = 1000


def compare_engines(name: str, args: argparse.Namespace, folder: Path) -> Iterator[dict[str, Any]]:
    """An engine that runs out of time gets a tenth of the rows."""
    waiting = [engine for engine in engines.ENGINES if engine in args.peers]
    rows = args.sheet_rows
    while waiting:
        sheet = Sheet.make(name, rows, folder)
        book = sheet.write_xlsx(folder)
        if name == "end_to_end" and rows == args.sheet_rows and "LibreOffice" in waiting:
            yield {"kind": "files", "rows": rows} | engines.compare_file_to_file(sheet, book)
        for engine in list(waiting):
            try:
                if record := engines.compare(sheet, book, engine, args.patience):
                    yield {"kind": "engines", "rows": rows} | record
            except TimeoutError:
                print(f"{name}: {engine} is too slow at {rows} rows", file=sys.stderr)
                if rows > FEWEST_ROWS:
                    continue
            waiting.remove(engine)
        rows //= 10


def compare(name: str, args: argparse.Namespace, folder: Path) -> Iterator[dict[str, Any]]:
    if "arrays" in args.peers:
        for record in arrays.compare(Sheet.make(name, args.rows, folder), args.backend):
            yield {"kind": "arrays", "rows": args.rows} | record
    yield from compare_engines(name, args, folder)


def table_row(record: dict[str, Any]) -> str:
    row = "{workload:<14}{peer:<22}{rows:>8}{peer_ns_per_cell:>12.2f}{ns_per_cell:>10.2f}"
    row += "{faster_by:>10.2f}x"
    if record.get("disagreements"):
        row += "  {disagreements} rows differ"
    if "peak_mb" in record:
        row += "  {peak_mb:.0f} MB against {peer_peak_mb:.0f}"
    return row.format(**record)


def main() -> None:
    peers = ["arrays", *engines.ENGINES]
    parser = argparse.ArgumentParser("python3 -m bench.compare", description=__doc__)
    parser.add_argument("names", nargs="*", help="workloads; all by default")
    parser.add_argument("--peers", nargs="+", choices=peers, default=peers)
    parser.add_argument("--rows", type=int, default=1_000_000, help="for the array libraries")
    parser.add_argument("--sheet-rows", type=int, default=100_000, help="for the engines")
    parser.add_argument("--patience", type=float, default=60, help="seconds for one engine's runs")
    parser.add_argument("--backend", choices=["auto", "cpu", "opencl"], default="auto")
    parser.add_argument("--chart", type=Path, help="draw an SVG there")
    parser.add_argument("--json", action="store_true", help="print JSON lines instead of a table")
    args = parser.parse_args()
    require_setting()
    known = list(tool("workloads").FORMULAS)
    if not set(args.names) <= set(known):
        parser.error(f"the workloads are {', '.join(known)}")

    if not args.json:
        print(f"{'workload':<14}{'peer':<22}{'rows':>8}{'its ns/cell':>12}{'ours':>10}  faster by")
    records = []
    for name in args.names or known:
        with tempfile.TemporaryDirectory() as folder:
            for figures in compare(name, args, Path(folder)):
                ratio = figures["peer_ns_per_cell"] / figures["ns_per_cell"]
                record = {"workload": name} | figures | {"faster_by": ratio}
                print(json.dumps(record) if args.json else table_row(record), flush=True)
                records.append(record)
    if args.chart and chart.points_of(records):
        args.chart.write_text(chart.draw(records))


if __name__ == "__main__":
    try:
        main()
    except ChildProcessError as failure:
        sys.exit(f"failed: {failure}")
