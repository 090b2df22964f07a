"""Runs the project's formatters and linters. `./dev lint` and `./dev format` call it."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from fcntl import LOCK_EX, flock
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "filldown-dev"

SOURCES = {".c", ".cpp"}
HEADERS = {".cl", ".h", ".hpp"}


def run(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def project_files() -> list[Path]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def is_shell_script(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(80).rstrip() in (b"#!/usr/bin/env bash", b"#!/bin/sh")


def python_tool(name: str) -> Path:
    """Returns a program of requirements.txt, which is installed on first use."""
    requirements = ROOT / ".ci" / "requirements.txt"
    home = CACHE / f"venv-{hashlib.sha256(requirements.read_bytes()).hexdigest()[:16]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "venv.lock").open("w") as lock:
        flock(lock, LOCK_EX)
        if not (home / "complete").exists():
            venv.create(home, clear=True, with_pip=True)
            subprocess.run([home / "bin" / "pip", "install", "-qr", requirements], check=True)
            (home / "complete").touch()
    return home / "bin" / name


def compile_flags() -> dict[Path, list[str]]:
    """Returns the flags that decide what each source means, from its first compile command.

    Warning and optimisation flags are left out, for clang does not know all of GCC's.
    """
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        kept = [
            word
            for before, word in zip(words, words[1:], strict=False)
            if word.startswith(("-D", "-I", "-std=", "-isystem")) or before == "-isystem"
        ]
        file = Path(entry["file"]).resolve()
        is_unity = file.parent.name == "Unity"
        for source in re.findall(r'#include "(.*)"', file.read_text()) if is_unity else [file]:
            flags.setdefault(Path(source), kept)
    return flags


def sources_to_tidy(files: list[Path], built: list[Path]) -> list[Path]:
    """Returns the sources among `files`, and for each header a source that includes it."""
    sources = [file for file in files if file.suffix in SOURCES]
    texts = {source: source.read_text() for source in sources + built if source.exists()}
    for header in (file for file in files if file.suffix in HEADERS):
        spelling = f'{header.parent.name}/{header.name}"'
        user = next((source for source, text in texts.items() if spelling in text), None)
        if user and user not in sources:
            sources.append(user)
    return sources


def tidy_unit(sources: list[Path], flags: list[str], settings: bytes) -> str:
    """Returns what clang-tidy finds in the sources, read as one. A pass is remembered by text."""
    *others, last = map(str, sources)
    flags = ["-w", *flags, *(f"--include={other}" for other in others)]
    # Unlike plain preprocessing, this keeps the comments and macros that some checks read.
    expand = ["clang", "-E", "-frewrite-includes", *flags, last]
    text = subprocess.run(expand, capture_output=True, check=False).stdout
    key = (settings + shlex.join(expand).encode() + text).replace(bytes(ROOT), b"")
    passed = CACHE / "tidy" / hashlib.sha256(key).hexdigest()
    if passed.exists():
        return ""
    tidy = ["clang-tidy", "--quiet", last, "--", *flags]
    result = subprocess.run(tidy, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        return f"{result.stdout}{result.stderr}clang-tidy failed on {last}\n"
    passed.parent.mkdir(parents=True, exist_ok=True)
    passed.touch()
    return ""


def tidy(files: list[Path]) -> bool:
    """Nearly all of the time goes into headers, so a folder's sources are first read as one.

    That also fails where two of them use one private name, so each alone has the last word.
    """
    flags = compile_flags()
    settings = subprocess.check_output(["clang-tidy", "--version"]).splitlines()[0]
    settings += (ROOT / ".clang-tidy").read_bytes()

    def flags_of(source: Path) -> list[str]:
        standard = "-std=c11" if source.suffix == ".c" else "-std=c++20"
        # For the sources that only another configuration builds.
        others = [f"-I{ROOT / folder}" for folder in ("include", "kernels", "src", "tests")]
        others.append(f"-I{BUILD / 'src' / 'generated'}")
        return flags.get(source, [*others, standard, "-DFILLDOWN_FUZZ_TARGET=formula"])

    def check(sources: list[Path]) -> bool:
        findings = tidy_unit(sources, flags_of(sources[0]), settings)
        if findings and len(sources) > 1:
            findings = "".join(tidy_unit([each], flags_of(each), settings) for each in sources)
        print(findings, end="", flush=True)
        return not findings

    units: dict[tuple[object, ...], list[Path]] = {}
    for source in sources_to_tidy(files, list(flags)):
        units.setdefault((source.parent, *flags_of(source)), []).append(source)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(check, sorted(units.values(), key=len, reverse=True))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files or folders; all by default")
    parser.add_argument("--format", action="store_true", help="reformat instead of checking")
    args = parser.parse_args()
    for path in args.files:
        if not path.exists():
            parser.error(f"{path} does not exist")
    chosen = [path.resolve() for path in args.files] or [ROOT]
    files = [file for file in project_files() if any(map(file.is_relative_to, chosen))]

    native = [file for file in files if file.suffix in SOURCES | HEADERS]
    python = [file for file in files if file.suffix in (".py", ".pyi")]
    typed = [file for file in python if not file.is_relative_to(ROOT / "tests")]
    shell = [file for file in files if is_shell_script(file)]

    passed: dict[str, bool] = {}
    if args.format:
        if native:
            passed["clang-format"] = run("clang-format", "-i", *native)
        if python:
            passed["ruff"] = run(python_tool("ruff"), "format", "-q", *python)
    else:
        if python:
            passed["ruff"] = run(python_tool("ruff"), "check", "-q", *python)
        if typed:
            passed["mypy"] = run(python_tool("mypy"), "--no-error-summary", *typed)
        if shell:
            passed["shellcheck"] = run("shellcheck", *shell)
        if native:
            passed["clang-format"] = run("clang-format", "--dry-run", "--Werror", *native)
            passed["clang-tidy"] = tidy(native)
    for tool, ok in passed.items():
        print(f"{tool}: {'ok' if ok else 'FAILED'}")
    return 0 if all(passed.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
