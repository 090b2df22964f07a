"""The layout of the repository, and the order of its layers."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each layer may include those before it.
CORE = [
    "include",
    "kernels",
    "src/base",
    "src/text",
    "src/functions",
    "src/syntax",
    "src/eval",
    "src/index",
    "src/order",
    "src/plan",
    "src/cpu",
    "src/opencl",
    "src/engine",
    "src/model",
]
HOST = ["include", "src/workbook", "src/formats", "src/analysis"]
CLI = ["include", "src/cli"]
COLUMNS = ["include", "src/columns"]
C_API = ["include", "src/c_api"]
PYTHON = ["include", "src/python"]
BENCH = ["include", "src/cli", "bench"]
MAY_INCLUDE = {
    layer: set(stack[: index + 1])
    for stack in (CORE, HOST, CLI, COLUMNS, C_API, PYTHON, BENCH)
    for index, layer in enumerate(stack)
}

SEARCH_PATH = [ROOT / "include", ROOT / "kernels", ROOT / "src", ROOT / "tests", ROOT]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def sources(layer):
    suffixes = {".c", ".cl", ".cpp", ".h", ".hpp", ".inc"}
    return sorted(path for path in (ROOT / layer).rglob("*") if path.suffix in suffixes)


def layer_of(path):
    parts = path.relative_to(ROOT).parts
    return "/".join(parts[:2]) if parts[0] == "src" else parts[0]


def forbidden_includes(path, text):
    """The project's files that `text` includes, but that a file at `path` may not."""
    found = []
    for name in INCLUDE.findall(text):
        candidates = ((folder / name).resolve() for folder in [path.parent, *SEARCH_PATH])
        target = next((candidate for candidate in candidates if candidate.is_file()), None)
        if target and layer_of(target) not in MAY_INCLUDE[layer_of(path)]:
            found.append(name)
    return found


class Layers(unittest.TestCase):
    def test_each_layer_includes_only_those_before_it(self):
        files = [path for layer in MAY_INCLUDE for path in sources(layer)]
        self.assertTrue(files)
        violations = [
            f"{path.relative_to(ROOT)} includes {name}"
            for path in files
            for name in forbidden_includes(path, path.read_text())
        ]
        self.assertEqual(violations, [])

    def test_a_violation_is_seen_however_it_is_spelled(self):
        for file, line in [
            ("src/base/new.cpp", '#include "syntax/ast.hpp"'),
            ("src/base/new.cpp", '#include "../syntax/ast.hpp"'),
            ("src/cli/new.cpp", "# include <syntax/ast.hpp>"),
            ("bench/new.cpp", '#include "core/values.cl"'),
        ]:
            with self.subTest(file=file, line=line):
                self.assertEqual(len(forbidden_includes(ROOT / file, line)), 1)

    def test_every_folder_of_src_is_a_layer(self):
        self.assertLessEqual({layer_of(path) for path in sources("src")}, set(MAY_INCLUDE))

    def test_the_public_api_includes_only_itself_and_the_standard_library(self):
        allowed = re.compile(r"filldown/.*|[a-z_]+|std[a-z]+\.h")
        for path in sources("include"):
            for name in INCLUDE.findall(path.read_text()):
                self.assertTrue(allowed.fullmatch(name), f"{path.name} includes {name}")
