"""usage: wheel_licences.py WHEEL FOLDER

Copies a repaired wheel into the folder, with the licences of the libraries that it holds. Their
texts are Debian's.
"""

import importlib.metadata
import re
import shutil
import subprocess
import sys
from pathlib import Path

from auditwheel.wheeltools import InWheel

# These are compiled in. So is Boost, whose licence asks for no notice in a binary.
HEADER_PACKAGES = {"libcli11-dev", "nlohmann-json3-dev", "opencl-clhpp-headers"}
COMMON_LICENCES = Path("/usr/share/common-licenses")


def dpkg_query(*words: str) -> str:
    return subprocess.check_output(["dpkg-query", *words], text=True)


def package_of(library: Path) -> str:
    """auditwheel has put a hash in its name."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name, count=1)
    return dpkg_query("--search", f"*/{name}").partition(":")[0]


def add_debian_licences(packages: set[str], folder: Path) -> None:
    index = "Each is Debian's build, and `apt-get source` of the package gives its source.\n\n"
    for package in sorted(packages):
        notice = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / f"{package}.txt").write_text(notice)
        index += dpkg_query("--show", package)
        # A notice only names the licences that every Debian system has.
        for licence in COMMON_LICENCES.iterdir():
            if re.search(rf"\b{re.escape(licence.name)}(?![-.]?\d)", notice):
                shutil.copy(licence, folder)
    (folder / "README.txt").write_text(index)


def add_nanobind_licences(folder: Path) -> None:
    files = {file.name: file for file in importlib.metadata.files("nanobind") or ()}
    (folder / "nanobind.txt").write_text(files["LICENSE"].read_text())
    (folder / "robin-map.txt").write_text(files["robin_map.h"].read_text().partition("#ifndef")[0])


def main(wheel: Path, destination: Path) -> None:
    destination.mkdir(parents=True, exist_ok=True)
    if not shutil.which("dpkg-query"):
        print("wheel: this is not Debian, so it lacks its libraries' licences", file=sys.stderr)
        shutil.copy(wheel, destination)
        return
    with InWheel(wheel, destination / wheel.name) as root:
        folder = next(root.glob("*.dist-info")) / "licenses/bundled"
        folder.mkdir(parents=True)
        add_debian_licences(HEADER_PACKAGES | set(map(package_of, root.glob("*.libs/*"))), folder)
        add_nanobind_licences(folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
