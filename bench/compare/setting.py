"""Where the programs and the reference material are."""

import importlib
import json
import os
import sys
from pathlib import Path
from subprocess import PIPE, TimeoutExpired
from typing import Any

import psutil

THREADS = 2
ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FILLDOWN_BUILD_DIR", ROOT / "build" / "release"))
REFERENCE = Path(os.environ.get("FILLDOWN_REFERENCE_DIR", "")).resolve()


def require_setting() -> None:
    if not (REFERENCE / "tools" / "workloads.py").is_file():
        sys.exit("FILLDOWN_REFERENCE_DIR must name the folder that holds tools/workloads.py")
    if not (BUILD / "filldown-bench").is_file():
        sys.exit(f"{BUILD} has no programs; ./dev build makes them")


def tool(name: str) -> Any:
    """A module of the reference material."""
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(REFERENCE / "tools"))
    try:
        return importlib.import_module(name)
    finally:
        del sys.path[0]


def json_lines(*command: object, seconds: float | None = None) -> list[Any]:
    """What a command prints. Raises TimeoutError if it takes longer, or ChildProcessError."""
    words = list(map(str, command))
    with psutil.Popen(words, cwd=ROOT, stdout=PIPE, stderr=PIPE, text=True) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except TimeoutExpired:
            # LibreOffice runs in a process group of its own, which a signal to ours would miss.
            for each in [*process.children(recursive=True), process]:
                each.kill()
            raise TimeoutError from None
    if process.returncode != 0:
        raise ChildProcessError(f"{' '.join(words)}\n{errors}")
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]
