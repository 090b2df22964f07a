"""Spreadsheet engines, beside `filldown recalc`."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from .setting import BUILD, REFERENCE, THREADS, json_lines
from .sheet import Sheet

ENGINES = ["LibreOffice", "LibreOffice OpenCL", "Formualizer", "IronCalc"]
RUNS = 3


def recalc_report(book: Path, folder: Path, runs: int = RUNS) -> Any:
    """The median run. Each is a new process, whose `recalc_ms` includes parsing and planning."""
    path = folder / "report.json"
    reports = []
    for _ in range(runs):
        options = ["-o", folder / f"out{book.suffix}", f"--threads={THREADS}", "--report", path]
        json_lines(BUILD / "filldown", "recalc", book, *options)
        reports.append(json.loads(path.read_text()))
    return sorted(reports, key=lambda report: report["recalc_ms"])[runs // 2]


def libreoffice(book: Path, mode: str, *options: object, seconds: float | None = None) -> Any:
    script = REFERENCE / "tools" / "time_libreoffice.py"
    command = [sys.executable, "-B", script, book, f"--mode={mode}", f"--runs={RUNS}", *options]
    return json_lines(*command, seconds=seconds)[0]


def run_peer(sheet: Sheet, book: Path, engine: str, seconds: float) -> tuple[float, Any] | None:
    """Its seconds and its last column. None if LibreOffice has no kernel for the workload."""
    if not engine.startswith("LibreOffice"):
        columns = ["".join(sheet.inputs), list(sheet.answers)[-1]]
        command = [sys.executable, "-m", f"{__package__}.python_engines", engine, book, sheet.rows]
        (run,) = json_lines(*command, *columns, seconds=seconds)
        return run["seconds"], run["values"]
    mode = "opencl" if engine.endswith("OpenCL") else "threads"
    dump = book.with_name("values.json")
    run = libreoffice(book, mode, "--dump", dump, seconds=seconds)
    if mode == "opencl" and not run["kernel_launches_per_run"]:
        return None
    width = len(sheet.answers)
    return run["median_s"], json.loads(dump.read_text())[width - 1 :: width]


def compare(sheet: Sheet, book: Path, engine: str, seconds: float) -> dict[str, Any] | None:
    """None if the peer has no result. Raises TimeoutError if it takes too long."""
    try:
        run = run_peer(sheet, book, engine, seconds)
    except ChildProcessError as failure:
        print(f"{sheet.name}: {engine} failed: {str(failure)[:300]}", file=sys.stderr)
        return None
    if run is None:
        return None
    taken, values = run
    if engine.endswith("OpenCL"):
        ours = sheet.time("opencl")["ns_per_cell"]
    else:
        ours = recalc_report(book, book.parent)["recalc_ms"] * 1e6 / sheet.cells
    return {
        "peer": engine,
        "peer_ns_per_cell": taken * 1e9 / sheet.cells,
        "ns_per_cell": ours,
        "disagreements": sheet.disagreements(engine, values),
    }


def whole_process(*command: object) -> tuple[float, float]:
    """The median seconds and peak megabytes, after one run that is not counted."""
    runs = []
    for _ in range(1 + RUNS):
        start = time.perf_counter()
        # A fork of this process would be charged for all of its memory, so a small one measures.
        words = ["/usr/bin/time", "--format=%M", *map(str, command)]
        done = subprocess.run(words, capture_output=True, text=True, check=True)
        runs.append((time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024))
    seconds, megabytes = map(statistics.median, zip(*runs[1:], strict=True))
    return seconds, megabytes


def compare_file_to_file(sheet: Sheet, book: Path) -> dict[str, Any]:
    output = book.with_name("converted")
    output.mkdir()
    profile = f"-env:UserInstallation={book.with_name('profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", output]
    their_seconds, their_memory = whole_process("soffice", profile, *convert, book)
    seconds, memory = whole_process(BUILD / "filldown", "recalc", book, "-o", output / "ours.xlsx")
    return {
        "peer": "soffice --convert-to",
        "peer_ns_per_cell": their_seconds * 1e9 / sheet.cells,
        "ns_per_cell": seconds * 1e9 / sheet.cells,
        "peer_peak_mb": their_memory,
        "peak_mb": memory,
    }
