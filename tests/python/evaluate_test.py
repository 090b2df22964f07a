import datetime as dt
import decimal
import zoneinfo

import duckdb
import filldown
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from filldown import evaluate

LOANS = {"rate": [0.03, 0.05, None], "months": [360, 120, 10], "loan": [2e5, 1e5, 50.0]}
PAYMENT = "=ROUND(PMT([@rate]/12,[@months],-[@loan]),2)"
PARIS = zoneinfo.ZoneInfo("Europe/Paris")


def seen_by_a_formula(column):
    return list(evaluate('=IF(ISBLANK([@x]),"blank",[@x])', {"x": column}))


@pytest.mark.parametrize(
    "make, kind",
    [
        (dict, list),
        (lambda data: {name: np.array(data[name], float) for name in data}, np.ndarray),
        (pd.DataFrame, pd.Series),
        (pl.DataFrame, pl.Series),
        (pa.table, pa.ChunkedArray),
        (pa.record_batch, pa.Array),
    ],
)
def test_a_frame_gives_a_column_of_its_kind(make, kind):
    result = evaluate(PAYMENT, make(LOANS))
    assert isinstance(result, kind)
    assert np.asarray(result).tolist() == [843.21, 1060.66, 5]


def test_duckdb_gives_a_relation_and_any_stream_a_stream():
    rows = duckdb.sql("select 0.05 as rate, 120 as months, 100000 as loan, [1] as unused")
    assert evaluate(PAYMENT, rows).fetchall() == [(1060.66,)]

    class Stream:
        def __arrow_c_stream__(self, requested_schema=None):
            return pa.table(LOANS).__arrow_c_stream__()

    assert pl.DataFrame(evaluate(PAYMENT, Stream()))["result"][0] == 843.21


def test_chunks_of_doubles_are_joined():
    chunks = pa.chunked_array([[1.0, 2.0], [3.0, float("nan")], [5.0]])
    assert seen_by_a_formula(chunks) == [1, 2, 3, "blank", 5]


def test_a_pandas_index_is_kept():
    frame = pd.DataFrame(LOANS, index=pd.Index(["b", "a", "b"], name="id"))
    assert evaluate(PAYMENT, frame).index.equals(frame.index)
    assert evaluate(PAYMENT, frame, errors="column").index.equals(frame.index)


ARROW = [
    *(
        ([1, 100], kind, [1, 100])
        for kind in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4")
    ),
    ([1.5, float("nan")], "f8", [1.5, "blank"]),
    ([True, False], "bool", [True, False]),
    *(
        (["é", "x" * 40, ""], kind, ["é", "x" * 40, ""])
        for kind in ("str", "large_str", "string_view")
    ),
    (["b", "a", "b"], pa.dictionary(pa.int8(), pa.string()), ["b", "a", "b"]),
    ([decimal.Decimal("-0.07")], pa.decimal32(5, 2), [-0.07]),
    ([decimal.Decimal("-0.1234567890123456789")], pa.decimal128(30, 20), [-0.1234567890123456789]),
    ([dt.date(2024, 1, 31), dt.date(1900, 2, 28), dt.date(1900, 3, 1)], "date32", [45322, 59, 61]),
    ([dt.date(2024, 1, 31)], "date64", [45322]),
    *(([dt.datetime(1969, 12, 31, 18)], pa.timestamp(unit), [25568.75]) for unit in ("s", "ns")),
    (
        [dt.datetime(2024, 3, 31, hour, tzinfo=PARIS) for hour in (0, 6)],
        pa.timestamp("us", "Europe/Paris"),
        [45382, 45382.25],
    ),
    ([dt.datetime(2024, 3, 31, tzinfo=dt.UTC)], pa.timestamp("ms", "-06:00"), [45381.75]),
    ([dt.time(6)], "time32[s]", [0.25]),
    ([dt.timedelta(hours=-36)], "duration[us]", [-1.5]),
    ([None], "null", ["blank"]),
]


@pytest.mark.parametrize("values, kind, expected", ARROW, ids=[str(row[1]) for row in ARROW])
def test_arrow_types_convert_in_slices_and_chunks(values, kind, expected):
    padded = pa.array([None] * 3 + values + [None], kind)
    chunks = pa.chunked_array([padded[3:], padded[:0], padded[2:]])
    expected = [*expected, "blank", "blank", *expected, "blank"]
    assert seen_by_a_formula(chunks) == expected
    assert seen_by_a_formula(chunks.to_pylist()) == expected
    assert seen_by_a_formula(pl.Series(chunks)) == expected


@pytest.mark.parametrize("has_pyarrow", [True, False])
@pytest.mark.parametrize(
    "series, expected",
    [
        (pd.Series([1, None], dtype="Int64"), 1),
        (pd.Series([True, None], dtype="boolean"), True),
        (pd.Series(["a", None]), "a"),
        (pd.Series(["a", None], dtype="category"), "a"),
        (pd.Series([np.int8(3), pd.NA], dtype=object), 3),
        (pd.Series(pd.to_datetime(["2024-01-31", None])), 45322),
        (pd.Series(pd.to_datetime(["2024-01-31", None])).dt.tz_localize("Asia/Tokyo"), 45322),
        (pd.Series(pd.to_timedelta(["12h", None])), 0.5),
    ],
)
def test_pandas_types_convert(series, expected, has_pyarrow, monkeypatch):
    monkeypatch.setattr(filldown._frames, "_has_pyarrow", lambda: has_pyarrow)
    result = evaluate('=IF(ISBLANK([@x]),"blank",[@x])', pd.DataFrame({"x": series}))
    assert result.tolist() == [expected, "blank"]


@pytest.mark.parametrize(
    "array, expected",
    [
        (np.arange(6.0)[::-2], [5, 3, 1]),
        (np.array([1, 2], ">i4"), [1, 2]),
        (np.array([True, False]), [True, False]),
        (np.array(["a", "bc"]), ["a", "bc"]),
        (np.array(["2024-01-31", "NaT"], "M8[D]"), [45322, "blank"]),
        (np.ma.array([1.0, 2.0], mask=[False, True]), [1, "blank"]),
    ],
)
def test_numpy_arrays_convert(array, expected):
    assert seen_by_a_formula(array) == expected


@pytest.mark.parametrize(
    "column",
    [
        np.array([2**53 + 1]),
        np.array([2**64 - 1], "u8"),
        [b"bytes"],
        pa.array([[1]]),
        pd.Series(pd.period_range("2024", periods=1, freq="M")),
    ],
)
def test_what_a_cell_cannot_hold_is_refused_by_name(column):
    with pytest.raises(filldown.Error, match='column "x"'):
        evaluate("=[@x]", {"x": column})


def test_an_error_is_a_null_whose_kind_can_be_had():
    frame = pl.DataFrame({"x": [2, 0, float("inf")]}, strict=False)
    assert evaluate("=1/[@x]", frame, errors="column").to_dict(as_series=False) == {
        "result": [0.5, None, None],
        "result_error": [None, "#DIV/0!", "#NUM!"],
    }
    assert evaluate("=1/[@x]", frame.to_pandas()).isna().tolist() == [False, True, True]
    assert evaluate("=1/[@x]>0", frame.to_pandas()).tolist() == [True, pd.NA, pd.NA]
    with pytest.raises(filldown.Error, match="#DIV/0! in row 1"):
        evaluate("=1/[@x]", frame, errors="raise")


def test_results_take_the_narrowest_type_or_the_one_asked_for():
    frame = pa.table({"x": [45322.5, 0.1, None]})
    mixed = '=IF([@x]>0,[@x],"none")'
    assert evaluate("=[@x]>1", frame).to_pylist() == [True, False, False]
    assert evaluate(mixed, frame).to_pylist() == ["45322.5", "0.1", "none"]
    assert evaluate(mixed, frame.to_pandas()).tolist() == [45322.5, 0.1, "none"]
    assert evaluate(mixed, frame, type=float).to_pylist() == [45322.5, 0.1, None]
    assert evaluate(mixed, frame, type=dt.date).to_pylist() == [dt.date(2024, 1, 31), None, None]
    assert evaluate(mixed, frame.to_pandas(), type=dt.datetime)[0] == dt.datetime(2024, 1, 31, 12)
    assert len(evaluate(mixed, frame.slice(0, 0))) == 0


def test_formulas_read_whole_columns_earlier_rows_names_and_other_frames():
    frame = {"key": ["a", "b", "a"], "n": [1, 2, 5]}
    names = {"rate": 10, "prices": pl.DataFrame({"key": ["b", "a"], "price": [3, 4]})}
    for formula, expected in {
        "=[@n]/SUM([n])*8": [1, 2, 5],
        "=MAX(IF([key]=[@key],[n]))": [5, 2, 5],
        "=N(C1)+B2": [1, 3, 8],
        '=INDIRECT("B"&ROW())': [1, 2, 5],
        "=VLOOKUP([@key],prices,2,FALSE)*rate": [40, 30, 40],
        "=LET(x,[@n],REDUCE(x,[n],SUM))": [9, 10, 13],
    }.items():
        assert evaluate(formula, frame, names=names) == expected, formula
    assert evaluate("=6*7") == 42


def test_a_frame_may_be_longer_than_a_sheet():
    frame = pl.DataFrame({"key": np.arange(1_100_000) % 1000}).cast(str)
    assert evaluate('=[@key]&"!"', frame).equals(frame["key"] + "!")
    assert evaluate("=N(B1)+1", frame)[-1] == 1_100_000
    for formula in "=COUNTA(A:A)", "=COUNTA([key])", "=COUNTA(A$2:A2)":
        with pytest.raises(filldown.Error, match="within a sheet"):
            evaluate(formula, frame)


@pytest.mark.parametrize(
    "formula, message, position",
    [
        ("=1+[@rtae]", r"\[rate\]", 3),
        ("=1+rate", r"\[@rate\]", 3),
        ("=1+x1", "outside the frame", 3),
        ("=1+NOSUCH(1)", "NOSUCH", 3),
        ("=[rate]*2", "array", None),
        ("=D2", "its own result", None),
    ],
)
def test_a_slip_in_a_formula_is_refused(formula, message, position):
    with pytest.raises(filldown.Error, match=message) as caught:
        evaluate(formula, LOANS)
    assert caught.value.position == position


@pytest.mark.parametrize("formula", ["=[@a]+[@b]", "=[@a]+0"])
def test_columns_of_unequal_lengths_are_refused(formula):
    with pytest.raises(filldown.Error, match="'b' has 1 rows, and 'a' has 9"):
        evaluate(formula, {"one": 1, "a": np.ones(9), "b": [1]})


def test_series_in_a_dict_must_share_their_index_and_it_is_kept():
    a, b = pd.Series([1, 2], index=["x", "y"]), pd.Series([10, 20], index=["y", "x"])
    with pytest.raises(filldown.Error, match="'a' and 'b' have different indexes"):
        evaluate("=[@a]+[@b]", {"a": a, "b": b})
    result = evaluate("=[@a]+[@b]+[@c]", {"c": [100, 200], "a": a, "b": b.sort_index()})
    assert result.to_dict() == {"x": 121, "y": 212}
