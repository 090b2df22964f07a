"""Cases of kinds that other engines got wrong, with their operands in columns."""

import json
import os
import re
import unittest
from pathlib import Path

import openpyxl
import xlsxwriter
from program import ProgramTest

TRAPS = Path(os.environ.get("FILLDOWN_REFERENCE_DIR", "absent"), "traps.jsonl")
ROWS = 70


def lay_out(sheet, trap):
    """Fills column D with the formula, so that every row sees the trap's cells.

    Each single cell gets a column of its own. The cells of a range stay where they are, and are
    read through a reference that does not move; or, if it is one column, lie along each row.
    """
    for address, value in trap["cells"].items():
        sheet.write(address, value)
    columns = []

    def spread(addresses):
        first = xlsxwriter.utility.xl_col_to_name(5 + len(columns))
        columns.extend(trap["cells"].get(address) for address in addresses)
        last = xlsxwriter.utility.xl_col_to_name(4 + len(columns))
        return first + "{row}" + (f":{last}{{row}}" if len(addresses) > 1 else "")

    def move(match):
        left, top, right, bottom = match.groups()
        if right is None:
            return spread([left + top])
        if left == right:
            return spread([f"{left}{row}" for row in range(int(top), int(bottom) + 1)])
        return f"${left}${top}:${right}${bottom}"

    formula = re.sub(r"\b([ABC])(\d+)(?::([ABC])(\d+))?\b", move, trap["formula"])
    for row in range(ROWS):
        sheet.write_row(row, 5, columns)
        sheet.write_formula(row, 3, formula.format(row=row + 1))


@unittest.skipUnless(TRAPS.is_file(), "FILLDOWN_REFERENCE_DIR is not set")
class Traps(ProgramTest):
    def test_each_is_right_on_every_back_end(self):
        traps = [json.loads(line) for line in TRAPS.read_text().splitlines()]
        with xlsxwriter.Workbook(self.input) as book:
            for trap in traps:
                lay_out(book.add_worksheet(), trap)
        for backend in ("reference", "cpu", "opencl"):
            report = self.report("--backend", backend)
            saved = openpyxl.load_workbook(self.output, data_only=True)
            # Only the trap that makes text ends on the CPU.
            in_kernels = report["cells"]["opencl"]
            self.assertEqual(in_kernels >= (len(traps) - 1) * ROWS, backend == "opencl")
            for trap, sheet in zip(traps, saved, strict=True):
                expected = trap["expect"]
                for cell in sheet["D"][:ROWS]:
                    message = f"{trap['rule']}, on {backend}"
                    if isinstance(expected, dict):
                        self.assertEqual(cell.value, expected["error"], message)
                    elif isinstance(expected, float):
                        self.assertAlmostEqual(cell.value / expected, 1, 12, message)
                    else:
                        self.assertEqual(cell.value, expected, message)
                        self.assertIs(isinstance(cell.value, bool), isinstance(expected, bool))
