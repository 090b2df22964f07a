"""The manual's examples, built outside the checkout in each way that the manual offers."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["FILLDOWN_BUILD_DIR"]).resolve()
MANUAL = (ROOT / "README.md").read_text() + (ROOT / "docs" / "embedding.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)


EXAMPLES = {
    f"host_{language}{number}.{language}": code
    for language in ("cpp", "c")
    for number, code in enumerate(blocks(language))
}
ON_OPENCL = {name: code for name, code in EXAMPLES.items() if "on opencl" in code}
FIND_PACKAGE, FETCH_CONTENT = blocks("cmake")
MINOR_RELEASE = re.search(r"filldown VERSION (\d+\.\d+)", (ROOT / "CMakeLists.txt").read_text())[1]


class PackageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    @classmethod
    def run_tool(cls, *command, **environment):
        done = subprocess.run(
            command,
            cwd=cls.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise AssertionError(f"{command} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def build(self, project, recipe, examples, *options):
        """`recipe` ends with the line that links a target called host."""
        source = self.folder / project
        source.mkdir(exist_ok=True)
        *lines, link = recipe.splitlines()
        lines[:0] = ["cmake_minimum_required(VERSION 3.25)", "project(hosts C CXX)"]
        for name, code in examples.items():
            (source / name).write_text(code)
            target = Path(name).stem
            library = "::workbook" if "workbook.hpp" in code else "::filldown"
            lines.append(f"add_executable({target} {name})")
            lines.append(link.replace("host", target).replace("::filldown", library))
        (source / "CMakeLists.txt").write_text("\n".join(lines))
        self.run_tool("cmake", "-GNinja", "-S", source, "-B", source / "build", *options)
        self.run_tool("cmake", "--build", source / "build", "-j", str(len(os.sched_getaffinity(0))))
        return source / "build"

    def assert_printed(self, folder, examples, backend="opencl", **environment):
        self.assertEqual({Path(name).suffix for name in examples}, {".c", ".cpp"})
        for name, code in examples.items():
            expected = re.search(r"// Prints: (.*)", code)[1].replace("opencl", backend)
            printed = self.run_tool(folder / Path(name).stem, **environment)
            self.assertEqual(printed.strip(), expected, name)


class FromTheDeb(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_tool("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.folder)
        (deb,) = cls.folder.glob("*.deb")
        cls.run_tool("dpkg-deb", "--extract", deb, "root")
        cls.prefix = cls.folder / "root" / "usr"
        (cls.shared,) = cls.prefix.rglob("libfilldown.so.0")

    def test_every_example_runs_on_the_shared_libraries(self):
        # A project that asks for the first release gets any later one.
        recipe = FIND_PACKAGE.replace("REQUIRED", "0.1 REQUIRED")
        built = self.build("shared", recipe, EXAMPLES, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assert_printed(built, EXAMPLES)
        self.assertIn(str(self.shared), self.run_tool("ldd", built / "host_c0"))

    def test_the_static_library_links_too(self):
        recipe = FIND_PACKAGE.replace("REQUIRED", "REQUIRED COMPONENTS static")
        built = self.build("static", recipe, ON_OPENCL, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assert_printed(built, ON_OPENCL)
        self.assertNotIn("libfilldown", self.run_tool("ldd", built / "host_c0"))

    def test_pkg_config_gives_the_flags(self):
        query = ["pkg-config", "--cflags", "--libs", "filldown"]
        flags = self.run_tool(*query, PKG_CONFIG_PATH=str(self.shared.parent / "pkgconfig")).split()
        for name, code in ON_OPENCL.items():
            (self.folder / name).write_text(code)
            compiler = ["cc", "-std=c99"] if name.endswith(".c") else ["c++", "-std=c++20"]
            self.run_tool(*compiler, "-Wall", "-Werror", name, "-o", Path(name).stem, *flags)
        self.assert_printed(self.folder, ON_OPENCL, LD_LIBRARY_PATH=str(self.shared.parent))

    def test_the_programs_are_installed(self):
        self.assertEqual(self.run_tool(self.prefix / "bin/filldown", "eval", "=6*7"), "42\n")
        self.assertIn("arith", self.run_tool(self.prefix / "bin/filldown-bench", "--list"))

    def test_only_the_public_api_is_exported(self):
        headers = "".join(path.read_text() for path in (self.prefix / "include").rglob("*.h*"))
        listing = self.run_tool("nm", "-DC", "--defined-only", "-j", self.shared).splitlines()
        symbols = [line for line in listing if not line.startswith("FILLDOWN_")]
        self.assertGreater(len(symbols), 50)
        for symbol in symbols:
            name = re.fullmatch(r"(?:[a-z ]+ for )?(filldown[\w:]+).*@@FILLDOWN_.*", symbol)
            self.assertTrue(
                name and set(name[1].split("::")) <= {"", *re.findall(r"\w+", headers)}, symbol
            )

    def test_only_c_programs_of_another_minor_release_can_load(self):
        listing = self.run_tool("nm", "-D", "--defined-only", "-j", self.shared).split()
        symbols = [line.split("@@") for line in listing if not line.startswith("FILLDOWN_")]
        self.assertEqual(
            {(name.startswith("filldown_"), version) for name, version in symbols},
            {(True, "FILLDOWN_0"), (False, f"FILLDOWN_CXX_{MINOR_RELEASE}")},
        )
        headers = self.run_tool("objdump", "-p", self.shared.with_name("libfilldown_workbook.so"))
        self.assertRegex(headers, rf"SONAME +libfilldown_workbook\.so\.{MINOR_RELEASE}\n")


class FromGit(PackageTest):
    def test_fetch_content_builds_the_core_alone_with_or_without_opencl(self):
        origin = self.folder / "origin"
        shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".*", "build"))
        git = ["git", "-C", origin, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for words in ["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy the tree"]:
            self.run_tool(*git, *words)

        options = [f"-DFILLDOWN_URL={origin.as_uri()}", "-DFILLDOWN_QUICK_BUILD=ON"]
        built = self.build("fetched", FETCH_CONTENT, ON_OPENCL, *options)
        self.assert_printed(built, ON_OPENCL)
        self.assertEqual([path.name for path in built.rglob("libfilldown*")], ["libfilldown.a"])

        options = ["-DFILLDOWN_OPENCL=OFF", "-DBUILD_SHARED_LIBS=ON"]
        self.build("fetched", FETCH_CONTENT, ON_OPENCL, *options)
        self.assert_printed(built, ON_OPENCL, backend="cpu")
        libraries = self.run_tool("ldd", built / "host_c0")
        self.assertIn("libfilldown.so.0", libraries)
        self.assertNotIn("libOpenCL", libraries)
