"""The wheel, in an environment of its own outside the checkout."""

import os
import re
import runpy
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# What manylinux lets a wheel expect of a system.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|z|expat|gcc_s|stdc\+\+))\.so.*")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    cache = os.environ.get("FILLDOWN_USER_CACHE") or str(Path.home() / ".cache")
    build = [ROOT / ".ci/wheel", sys.prefix, folder]
    subprocess.run(build, env=os.environ | {"XDG_CACHE_HOME": cache}, check=True)
    venv.create(folder / "venv")
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python"]
    install = [*pip, "install", "-q", "--no-index", *folder.glob("*.whl")]
    subprocess.run(install, env={}, check=True)
    return folder / "venv"


def run(*command, cwd=None, **environment):
    return subprocess.check_output(command, cwd=cwd, env=environment, text=True)


def test_it_needs_no_other_package_library_or_driver(home, tmp_path):
    script = """
import filldown
print(filldown.evaluate("=[@x]*2", {"x": [1, 2]}, backend="opencl"), open("/proc/self/maps").read())
"""
    printed = run(home / "bin/python", "-c", script, OCL_ICD_VENDORS=str(tmp_path))
    assert printed.startswith("[2.0, 4.0]")
    outside = {
        Path(name).name for name in re.findall(r"/\S+\.so\S*", printed) if str(home) not in name
    }
    assert [name for name in outside if name.startswith("lib") and not SYSTEM.fullmatch(name)] == []
    assert len(list(home.rglob("py.typed")) + list(home.rglob("_core.pyi"))) == 2


def test_it_has_the_licence_of_each_library_that_it_holds(home):
    (folder,) = home.rglob("filldown-*.dist-info/licenses/bundled")
    assert len(list(folder.glob("*lib*[0-9].txt"))) >= len(list(home.rglob("filldown.libs/*"))) > 0
    assert "Robert Gamble" in (folder / "libcsv3.txt").read_text()
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in (folder / "LGPL-2.1").read_text()


def test_the_program_is_on_the_path(home):
    assert run("filldown", "eval", "=6*7", PATH=str(home / "bin")) == "42\n"


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_run(home, tmp_path, page):
    runpy.run_path(str(ROOT / "bench/demo.py"))["write_plan"](tmp_path / "plan.xlsx")
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    script = "\n".join(block for block in blocks if not re.search("Client|spark", block))
    assert "filldown." in script
    libraries = str(Path(pytest.__file__).parents[1]) if page != "README.md" else ""
    run(home / "bin/python", "-c", script, cwd=tmp_path, PYTHONPATH=libraries)
