import datetime as dt

import filldown
import pytest
import xlsxwriter

CELLS = {
    "growth": 0.05,
    "wacc": 0.1,
    "region": "north",
    "start": dt.date(2024, 1, 31),
    "echoed": None,
    "worth": "=100*(1+growth)/(wacc-growth)",
    "verdict": '=IF(worth>2000,"buy "&region,"hold")',
    "is_big": "=worth>2000",
    "due": "=EDATE(start,1)",
    "echo": '=IF(ISBLANK(echoed),"blank",echoed)',
    "noisy": "=growth+NORM.INV(RAND(),0,1)",
    "taxed": "=worth*(1-tax)",
    "total": "=SUM(flows)",
    "today": "=TODAY()",
}


def write_book(path, cells):
    """Each cell is in column B of the sheet Model, under its name."""
    with xlsxwriter.Workbook(path, {"use_future_functions": True}) as book:
        sheet = book.add_worksheet("Model")
        date = book.add_format({"num_format": "yyyy-mm-dd"})
        for row, (name, entry) in enumerate(cells.items()):
            sheet.write(row, 0, name)
            sheet.write(row, 1, entry, date if name in ("start", "due", "today") else None)
            book.define_name(name, f"=Model!$B${row + 1}")
        book.add_worksheet("Data").write_row("A1", [1, 2, 3])
        book.define_name("flows", "=Data!$A$1:$C$1")
        book.define_name("tax", "=0.25")
    return path


@pytest.fixture
def path(tmp_path):
    return write_book(tmp_path / "model.xlsx", CELLS)


@pytest.fixture
def book(path):
    return filldown.open(path)


@pytest.fixture
def book_of(tmp_path):
    return lambda cells, **how: filldown.open(write_book(tmp_path / "own.xlsx", cells), **how)


@pytest.fixture
def model(book):
    return book.compile(inputs=["growth", "wacc"], outputs=["worth", "is_big"])
