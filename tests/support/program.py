"""Running the `filldown` program on small workbooks that a test makes."""

import json
import os
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import openpyxl

PROGRAM = Path(os.environ["FILLDOWN_BUILD_DIR"]).resolve() / "filldown"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
SHEET = "xl/worksheets/sheet1.xml"

Parts = dict[str, str | bytes]


def relationships(*links: tuple[str, str]) -> str:
    """A list of relationships r0, r1, ... from (kind, target) pairs."""
    entries = "".join(
        f'<Relationship Id="r{i}" Type="{RELATIONSHIP}/{kind}" Target="{target}"/>'
        for i, (kind, target) in enumerate(links)
    )
    return f'<Relationships xmlns="{PACKAGE}/relationships">{entries}</Relationships>'


def worksheet(rows: str, before: str = "", after: str = "") -> str:
    return f'<worksheet xmlns="{MAIN}">{before}<sheetData>{rows}</sheetData>{after}</worksheet>'


def formula(text: str) -> str:
    """A cell with no address and no saved value."""
    return f"<c><f>{escape(text)}</f></c>"


def package(sheet: str, before: str = "", after: str = "", **others: str) -> Parts:
    """A workbook of one sheet, `Data`. `others` are more parts, by kind of relationship."""
    media = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    types = {"xl/workbook.xml": "sheet.main", SHEET: "worksheet"}
    types |= {f"xl/{kind}.xml": kind for kind in others}
    overrides = "".join(
        f'<Override PartName="/{name}" ContentType="{media}.{kind}+xml"/>'
        for name, kind in types.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">{overrides}</Types>',
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONSHIP}">{before}<sheets>'
        f'<sheet name="Data" sheetId="1" r:id="r0"/></sheets>{after}</workbook>',
        "xl/_rels/workbook.xml.rels": relationships(
            ("worksheet", "worksheets/sheet1.xml"), *((kind, f"{kind}.xml") for kind in others)
        ),
        SHEET: sheet,
        **{f"xl/{kind}.xml": text for kind, text in others.items()},
    }


def read_parts(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class ProgramTest(unittest.TestCase):
    """Gives each test a folder, with the paths `input` and `output` in it."""

    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.input = self.folder / "in.xlsx"
        self.output = self.folder / "out.xlsx"

    def write(self, parts: Parts) -> None:
        with zipfile.ZipFile(self.input, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)

    def write_rows(self, rows: str) -> None:
        self.write(package(worksheet(rows)))

    def filldown(
        self, *words: str | Path, status: int = 0, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        environment = os.environ | options.pop("environment", {})
        run = subprocess.run(
            [PROGRAM, *words],
            capture_output=True,
            text=True,
            env=environment,
            timeout=120,
            check=False,
            **options,
        )
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run

    def recalc(self, *words: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
        return self.filldown("recalc", self.input, "-o", self.output, *words, **options)

    def report(self, *words: str | Path, **options: Any) -> Any:
        path = self.folder / "report.json"
        self.recalc("--report", path, *words, **options)
        return json.loads(path.read_text())

    def saved_rows(self) -> str:
        """What <sheetData> holds in the output."""
        sheet = read_parts(self.output)[SHEET].decode()
        return sheet.partition("<sheetData>")[2].partition("</sheetData>")[0]

    def saved_values(self, sheet: int = 0) -> list[list[Any]]:
        book = openpyxl.load_workbook(self.output, data_only=True)
        return [list(row) for row in book.worksheets[sheet].values]

    def csv(self, *words: str) -> str:
        path = self.folder / "out.csv"
        self.filldown("recalc", self.input, "-o", path, *words)
        return path.read_bytes().decode()
