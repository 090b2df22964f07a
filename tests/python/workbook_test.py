import datetime as dt
import pickle

import filldown
import numpy as np
import pytest
from filldown import CellError


def test_reading_recalculates_what_an_edit_reaches(book):
    assert book["worth"] == pytest.approx(2100)
    book["growth"] = np.float32(0)
    assert [book[name] for name in ("worth", "verdict", "is_big")] == [1000, "hold", False]
    book["wacc"] = 0
    assert book["worth"] is CellError.DIV0
    assert str(book["worth"]) == "#DIV/0!"


@pytest.mark.parametrize("value", [0.1 + 0.2, True, "007", "é\n'", None, CellError.NA])
def test_a_value_comes_back_as_it_went_in_and_survives_a_save(book, tmp_path, value):
    book["echoed"] = value
    book.save(tmp_path / "saved.xlsx")
    for each in book, filldown.open(tmp_path / "saved.xlsx"):
        assert (each["echoed"], type(each["echoed"])) == (value, type(value))


def test_dates_follow_the_cells_format(book, path):
    assert book["due"] == dt.date(2024, 2, 29)
    book["start"] = dt.datetime(2025, 3, 1, 18)
    assert (book["start"], book["due"]) == (dt.datetime(2025, 3, 1, 18), dt.date(2025, 4, 1))
    assert filldown.open(path, now=dt.date(2001, 2, 3))["today"] == dt.date(2001, 2, 3)


def test_ranges_formulas_and_named_constants_are_edited(book):
    book["flows"] = np.array([4, 5, 6])
    book["Data!A2:C2"] = "=A1*2"
    assert book["Data!A1:C2"] == [[4, 5, 6], [8, 10, 12]]
    assert book.formula("Data!C2") == "=C1*2"
    book["tax"] = 0.5
    book.enter("growth", "0%")
    assert (book["tax"], book["taxed"]) == (0.5, 500)


@pytest.mark.parametrize(
    "address, value, message",
    [
        ("grwoth", 1, "growth"),
        ("flows", [1, 2], "3 columns"),
        ("flows", [1, 2, object()], "no cell can hold"),
        ("flows", 2**53 + 1, "would round"),
        ("B6", 1, "name the sheet"),
    ],
)
def test_a_bad_edit_changes_nothing(book, address, value, message):
    with pytest.raises(filldown.Error, match=message):
        book[address] = value
    assert (book["total"], book["is_big"]) == (6, True)


def test_a_bad_formula_has_its_position_in_characters(book):
    with pytest.raises(filldown.Error) as caught:
        book["echoed"] = '="éé"+)'
    assert pickle.loads(pickle.dumps(caught.value)).position == caught.value.position == 6


def test_bad_files_are_refused(book, tmp_path):
    with pytest.raises(FileNotFoundError):
        filldown.open(tmp_path / "none.xlsx")
    (tmp_path / "bad.xlsx").write_text("PK and no more")
    with pytest.raises(filldown.Error, match="damaged"):
        filldown.open(tmp_path / "bad.xlsx")
    with pytest.raises(filldown.Error, match="only as .xlsx"):
        book.save(tmp_path / "other.ods")


def test_a_cycle_warns_unless_it_is_iterated(book_of):
    cells = {"half": "=1+half/2"}
    with pytest.warns(filldown.CalculationWarning, match="circular") as seen:
        book_of(cells)["half"]
    assert seen[0].filename == __file__
    assert book_of(cells, iterate=True)["half"] == pytest.approx(2, abs=0.01)


def test_a_pickle_has_the_edits_in_order_and_does_not_grow_with_a_loop(book):
    sizes = []
    for count in 1, 500:
        for _ in range(count):
            book["Data!A1"] = 10
        sizes.append(len(pickle.dumps(book)))
    assert sizes[0] == sizes[1]
    book["flows"] = 1
    book["Data!A1"] = 5
    copy = pickle.loads(pickle.dumps(book))
    assert (copy["total"], copy["noisy"]) == (7, book["noisy"])
