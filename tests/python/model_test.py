import datetime as dt
import pickle

import filldown
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

CASES = {"id": ["a", "b", "c"], "growth": [0.0, 0.5, 0.25], "wacc": [0.125, 0.5, 0.3125]}
RESULTS = {"worth": [800, None, 2000], "is_big": [False, None, False]}


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
@pytest.mark.parametrize("keep", [False, True])
def test_a_frame_gives_one_of_its_kind(model, make, keep):
    frame = make(CASES)
    result = model(frame, keep=keep)
    assert type(result) is type(frame)
    assert pa.table(result).to_pydict() == (CASES | RESULTS if keep else RESULTS)


def test_single_values_give_single_values_and_fill_a_column(model):
    assert model({"growth": 0, "wacc": 0.125}) == {"worth": 800, "is_big": False}
    assert model({"growth": 0, "wacc": np.array([0.5, 0.25])})["worth"].tolist() == [200, 400]


def test_an_iterator_of_batches_is_numbered_as_one_frame(book):
    model = book.compile(["growth"], ["noisy"])
    table = pa.table({"growth": np.arange(100.0)})
    batches = model(iter(table.to_batches(30)), seed=1)
    assert pa.Table.from_batches(batches).equals(model(table, seed=1))


def test_each_row_has_the_bits_of_the_workbook_on_any_threads(book):
    outputs = ["noisy", "verdict", "due"]
    model = book.compile(["growth", "region", "start"], outputs)
    rows = np.arange(3000)
    frame = pl.DataFrame(
        {"growth": rows / 40_000, "region": (rows % 300).astype(str), "start": rows.astype("M8[D]")}
    )
    result = model(frame, seed=7, threads=3)
    assert result.equals(model(frame, seed=7, threads=1))
    assert result[2000:].equals(model(frame[2000:], seed=7, first=2000))
    assert not result.equals(model(frame))
    for row in 0, 1234, 2999:
        for name, value in frame.row(row, named=True).items():
            book[name] = value
        book.recalculate(seed=7, trial=row)
        assert result.row(row) == tuple(book[name] for name in outputs)


def test_ranges_and_labels_name_the_columns(book):
    model = book.compile({"flow": "flows"}, {"sum": "total"}, types={"sum": str})
    assert model({"flow[1]": [1], "flow[2]": [2], "flow[3]": [4]}) == {"sum": ["7"]}
    with pytest.raises(filldown.Error, match=r"no column named 'flow\[2\]'"):
        model({"flow[1]": [1]})


def test_a_column_of_nulls_has_the_usual_type(book):
    model = book.compile(["growth"], ["verdict", "is_big", "due"])
    schema = pa.schema({"verdict": pa.string(), "is_big": pa.bool_(), "due": pa.date32()})
    for growth in [], [0.1]:
        assert model(pa.table({"growth": pa.array(growth, "f8")})).schema == schema


def test_progress_ends_at_the_total(model):
    calls = []
    model(CASES, progress=lambda *call: calls.append(call))
    assert calls[-1] == (3, 3)


def test_a_pickle_needs_no_file_and_keeps_the_edits_and_the_clock(path):
    book = filldown.open(path, now=dt.date(2001, 2, 3))
    book["wacc"] = 0.5
    model = book.compile(["growth"], ["worth", "today"])
    book["wacc"] = 0.25
    path.unlink()
    pickled = pickle.dumps(model)
    assert pickle.loads(pickled)({"growth": 0}) == {"worth": 200, "today": dt.date(2001, 2, 3)}
    assert pickle.loads(pickled)._scenarios is pickle.loads(pickled)._scenarios


def test_a_pickle_of_another_release_is_refused(model, monkeypatch):
    pickled = pickle.dumps(model)
    monkeypatch.setattr(filldown._core, "__version__", "99.0")
    with pytest.raises(filldown.Error, match=f"pickled by filldown {filldown.__version__}"):
        pickle.loads(pickled)


@pytest.mark.filterwarnings("error")
def test_goal_seek_does_not_warn_of_values_that_it_tried_in_vain(book_of):
    book = book_of({"share": 0.5, "pool": "=pool*share+1"}, iterate=True)
    assert book.solve("pool", 3, change="share") == pytest.approx(2 / 3, abs=1e-3)


def test_a_simulation_agrees_with_its_samples_and_can_be_replayed(book):
    vary = {"growth": "uniform(0,10)"}
    model = book.compile(["growth"], ["noisy"])
    result = model.simulate(5000, seed=7, vary=vary, thresholds={"noisy": 5}, samples=True)
    noisy, samples = result["noisy"], result.samples["noisy"]
    assert abs(noisy.mean - 5) < 4 * noisy.standard_error
    assert noisy.percentiles[95] == np.percentile(samples, 95)
    assert noisy.thresholds[5] == ((samples < 5).sum(), (samples > 5).sum())
    assert noisy.correlations["growth"] > 0.9
    assert result == model.simulate(5000, seed=7, vary=vary, thresholds={"noisy": 5}, threads=1)
    book.vary("growth", vary["growth"])
    book.recalculate(seed=7, trial=noisy.min_trial)
    assert book["noisy"] == noisy.min == samples.min()


def test_a_simulation_shows_itself_with_names_as_text(book):
    result = book.compile(outputs={"<b>&": "noisy"}).simulate(1000, seed=3)
    assert "1,000 trials, seed 3" in repr(result)
    page = result._repr_html_()
    assert page.count("<rect") == len(result["<b>&"].histogram.counts) > 0
    assert "<th>&lt;b&gt;&amp;</th>" in page and "<b>" not in page


def test_a_simulations_shares_leave_out_its_errors(book_of):
    model = book_of({"half": "=IF(RAND()<0.5,NA(),1)"}).compile(outputs="half")
    shown = repr(model.simulate(100, seed=1, thresholds={"half": 0}))
    assert shown.split()[-4:] == ["share", "above", "0", "1"]


def test_a_simulation_with_nothing_random_is_refused(model):
    with pytest.raises(filldown.Error, match="random|vari"):
        model.simulate(10)


def test_goal_seek_solves_a_workbook_or_each_row(book, model):
    assert book.solve("worth", 1000, change="wacc") == pytest.approx(0.155)
    with pytest.raises(filldown.Error, match="Model!B6"):
        book.solve("worth", 1000, change="wacc", low=0.2)
    frame = pd.DataFrame({"growth": [0, 0.5, 0], "wanted": [200, 300, 1]}, index=[7, 8, 9])
    with pytest.warns(filldown.CalculationWarning, match="row 2"):
        found = model.solve(frame, "wanted", change="wacc", target="worth", high=10)
    pd.testing.assert_frame_equal(found, pd.DataFrame({"wacc": [0.5, 1, None]}, index=frame.index))
