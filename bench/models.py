"""Times the recalculation of each model in the corpus beside LibreOffice's, with its threads on.

Filldown's time is `recalc_ms` in a new process, so it includes parsing and ordering the formulas.
LibreOffice's is `calculateAll` on a document that it has loaded and calculated before, which
includes neither. Each side's time is its best of several runs. The exit status is 1 if Filldown is
the slower on any model.

The corpus is in $FILLDOWN_REFERENCE_DIR. Needs libreoffice-calc and python3-uno.
"""

import argparse
import contextlib
import csv
import importlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

START_SECONDS = 60
THREADS_ON = """\
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Calculation">
<prop oor:name="UseThreadedCalculationForFormulaGroups"><value>true</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="UseOpenCL"><value>false</value></prop></item>
</oor:items>"""


class Office:
    """A headless LibreOffice that listens on a named pipe."""

    def __init__(self, pipe: str) -> None:
        self.uno = importlib.import_module("uno")
        not_listening = self.uno.getClass("com.sun.star.connection.NoConnectException")
        resolver = self.uno.getComponentContext().ServiceManager.createInstance(
            "com.sun.star.bridge.UnoUrlResolver"
        )
        give_up_at = time.monotonic() + START_SECONDS
        while time.monotonic() < give_up_at:
            try:
                services = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ServiceManager")
            except not_listening:
                time.sleep(0.1)
            else:
                self.desktop = services.createInstance("com.sun.star.frame.Desktop")
                return
        sys.exit("LibreOffice did not start")

    def milliseconds(self, model: Path, runs: int) -> float:
        flags = tuple(
            self.uno.createUnoStruct("com.sun.star.beans.PropertyValue", Name=name, Value=True)
            for name in ("Hidden", "ReadOnly")
        )
        document = self.desktop.loadComponentFromURL(model.resolve().as_uri(), "_blank", 0, flags)
        if document is None:
            sys.exit(f"LibreOffice cannot open {model}")
        times = []
        for _ in range(1 + runs):
            start = time.perf_counter()
            document.calculateAll()
            times.append((time.perf_counter() - start) * 1000)
        document.close(True)
        return min(times)


@contextlib.contextmanager
def started_office(folder: Path) -> Iterator[Office]:
    settings = folder / "profile" / "user" / "registrymodifications.xcu"
    settings.parent.mkdir(parents=True)
    settings.write_text(THREADS_ON)
    command = [
        "soffice",
        "--headless",
        "--norestore",
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        f"--accept=pipe,name={folder.name};urp;",
    ]
    # `soffice` is a launcher, so its whole process group must end.
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(folder)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as launcher:
        try:
            yield Office(folder.name)
        finally:
            os.killpg(launcher.pid, signal.SIGKILL)


def fastest_report(program: Path, model: Path, runs: int, folder: Path) -> Any:
    output, report = folder / f"out{model.suffix}", folder / "report.json"
    reports = []
    for _ in range(runs):
        command = [program, "recalc", model, "-o", output, "--report", report]
        run = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        if run.returncode != 0:
            sys.exit(run.stderr)
        reports.append(json.loads(report.read_text()))
    return min(reports, key=lambda each: each["recalc_ms"])


def main() -> None:
    built = Path(__file__).resolve().parent.parent / "build" / "release" / "filldown"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="", help="only models whose path contains this")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--program", type=Path, default=built, help="the filldown to run")
    parser.add_argument("--json", action="store_true", help="print JSON lines instead of a table")
    args = parser.parse_args()
    corpus = Path(os.environ.get("FILLDOWN_REFERENCE_DIR", ""), "corpus")
    if not (corpus / "index.tsv").is_file():
        parser.error("FILLDOWN_REFERENCE_DIR must name a folder that holds corpus/index.tsv")
    if not args.program.is_file():
        parser.error(f"{args.program} does not exist; ./dev build makes it")
    with (corpus / "index.tsv").open() as index:
        entries = csv.DictReader(index, delimiter="\t")
        names = [e["file"] for e in entries if e["kind"] == "model" and args.name in e["file"]]
    if not names or args.runs < 1:
        parser.error("there is nothing to time")

    if not args.json:
        print(f"{'cells':>8}{'groups':>8}{'ms':>9}{'LibreOffice':>13}{'faster by':>11}  model")
    slower = 0
    with tempfile.TemporaryDirectory() as folder, started_office(Path(folder)) as office:
        for name in names:
            theirs = office.milliseconds(corpus / name, args.runs)
            report = fastest_report(args.program, corpus / name, args.runs, Path(folder))
            ours = report["recalc_ms"]
            cells, groups = sum(report["cells"].values()), len(report["groups"])
            slower += ours > theirs
            if args.json:
                row = {"model": name, "cells": cells, "groups": groups, "recalc_ms": ours}
                line = json.dumps(row | {"libreoffice_ms": theirs, "faster_by": theirs / ours})
            else:
                line = f"{cells:>8}{groups:>8}{ours:>9.2f}{theirs:>13.2f}{theirs / ours:>10.2f}x"
                line += f"  {name}"
            print(line, flush=True)
    if slower:
        sys.exit(f"slower than LibreOffice on {slower} of {len(names)} models")


if __name__ == "__main__":
    main()
