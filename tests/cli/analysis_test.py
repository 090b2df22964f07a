"""`filldown simulate`, `solve`, `describe` and `recalc --get`."""

import csv
import html.parser
import json
import math
import signal
import statistics
import subprocess
import time

import numpy as np
import openpyxl
import xlsxwriter
from program import PROGRAM, ProgramTest

HOSTILE = '<script>&"x"'


class Model(ProgramTest):
    def setUp(self):
        super().setUp()
        cells = {
            "price": 4,
            "units": 10,
            "sales": "=price*units",
            "call": "=EXP(-0.05)*MAX(0,100*EXP(0.03+0.2*NORM.S.INV(RAND()))-105)",
            "risky": "=1/(price>5)",
            "steps": "=INT(price)",
            "day": "=TODAY()",
            "hidden": '=INDIRECT("B"&3)+1',
            "macro": "=MYMACRO(price)",
        }
        with xlsxwriter.Workbook(self.input, {"use_future_functions": True}) as book:
            sheet = book.add_worksheet("Data")
            for row, (name, entry) in enumerate(cells.items()):
                sheet.write_row(row, 0, [name.title(), entry])
                book.define_name(name, f"=Data!$B${row + 1}")
            sheet.write_row("D1", ["Tax", 0.25])
            sheet.write("D2", "Net")
            sheet.write("E2", "=sales*(1-E1)")
            sheet.write("E3", 45322, book.add_format({"num_format": "yyyy-mm-dd"}))
            book.define_name("fixed", "=5")
            book.define_name("doubled", "=Data!$B$1:$B$3*2")
            book.add_worksheet("<b>&").write_row("A1", [HOSTILE, "=RAND()", "=B1*2"])

    def command(self, name, *words, **options):
        return self.filldown(name, self.input, *words, **options)

    def json(self, name, *words):
        return json.loads(self.command(name, *words, "--json").stdout)


class Get(Model):
    def test_cells_ranges_and_names_are_printed(self):
        self.assertEqual(self.command("recalc", "--get", "sales", "--set=price=5").stdout, "50\n")
        text = self.command("recalc", "--get", "D1:E2", "E3").stdout
        self.assertEqual(text, "D1:E2\tTax\t0.25\nD1:E2\tNet\t30\nE3\t2024-01-31\n")
        names = ("risky", "hidden", "fixed", "doubled", "C1:D1", "G1#")
        self.assertEqual(
            list(self.json("recalc", "--spill=G1={1,2}", "--get", *names).values()),
            ["#DIV/0!", 41, 5, [[8], [20], [80]], [[None, "Tax"]], [[1, 2]]],
        )
        self.assertIn("nearest", self.command("recalc", "--get", "sails", status=1).stderr)

    def test_only_what_they_need_is_calculated(self):
        report = self.folder / "report.json"
        self.command("recalc", "--get", "sales", "--strict", "--report", report)
        self.assertEqual(json.loads(report.read_text())["cells"]["cpu"], 1)
        self.assertEqual(self.command("recalc", "--get", "macro", "--strict", status=1).stdout, "")

    def test_today_fixes_the_clock(self):
        self.assertEqual(self.json("recalc", "--get=day", "--today=2024-01-31"), {"day": 45322})
        now = self.filldown("eval", "=NOW()", "--today=2024-01-31T18:00").stdout
        self.assertEqual(now, "45322.75\n")
        self.command("recalc", "--get=day", "--today=2023-02-29", status=2)

    def test_a_dash_is_standard_output(self):
        run = self.command("recalc", "-o", self.output, "--report", "-", cwd=self.folder)
        self.assertIn("recalc_ms", json.loads(run.stdout))
        run = self.command("recalc", "-o", "-", cwd=self.folder)
        self.assertTrue(run.stdout.startswith("Price,4,,Tax,0.25\n"))
        self.command("recalc", "-o", "-", "--report", "-", status=2)
        self.command("recalc", status=2)
        self.assertFalse((self.folder / "-").exists())

    def test_describe_lists_inputs_and_outputs_with_names_and_labels(self):
        outline = self.json("describe")
        self.assertEqual(
            [(item["name"], item["label"]) for item in outline["inputs"]],
            [("fixed", ""), ("price", "Price"), ("units", "Units"), ("", "Tax")],
        )
        self.assertEqual([item["label"] for item in outline["random"]], ["Call", HOSTILE])
        self.assertRegex(self.command("describe").stdout, r"Outputs\n(.*\n)* +Data!E2 +Net +=sales")

    def test_explain_takes_edits_and_warns_before_a_quadratic_group_runs(self):
        text = self.command("explain", "--cell=sales", "--set=price=7", "--backend=cpu").stdout
        self.assertIn("value: 70\n", text)
        edits = ["--set=H1:H300000==ROW()", "--set=I1:I300000==SUMPRODUCT(SIN(H$1:H$300000*H1))"]
        with subprocess.Popen(
            [PROGRAM, "explain", self.input, *edits], stderr=subprocess.PIPE, text=True
        ) as process:
            warning = process.stderr.readline()
            process.kill()
        self.assertIn("Data!I1:I300000 is quadratic", warning)


class SlowWay(Model):
    def test_the_cell_that_forces_it_is_named(self):
        text = self.command("explain", "--input=price", "--output=sales").stdout
        self.assertTrue(text.endswith("Scenarios run side by side.\n"), text)
        text = self.command("explain", "--input=price", "--output=macro").stdout
        self.assertIn("the slow way, because of\n    Data!B9: ", text)
        words = ("--output=macro", "--vary=price=normal(0,1)", "--trials=3", "--report=-")
        run = self.command("simulate", *words)
        self.assertIn("100% took the slow way\n    Data!B9: ", run.stderr)
        self.assertEqual(json.loads(run.stdout)["obstacles"][0]["range"], "Data!B9")


class Simulate(Model):
    def simulate(self, *words):
        return self.json("simulate", "--seed=7", "--trials=2e3", *words)["outputs"]

    def test_an_option_has_the_price_of_black_and_scholes(self):
        call = self.simulate("--output=call")["call"]
        d1, normal = (math.log(100 / 105) + 0.07) / 0.2, statistics.NormalDist().cdf
        price = 100 * normal(d1) - 105 * math.exp(-0.05) * normal(d1 - 0.2)
        self.assertAlmostEqual(call["mean"], price, delta=4 * call["standard_error"])

    def test_the_summary_is_that_of_the_samples(self):
        path = self.folder / "samples.csv"
        varied = ("--vary", "price=lognormal(1.5,0.3)", "units=uniform(5,15)")
        extras = ("--threshold=sales=50", "--percentile=99.5", "-o", path)
        outputs = self.simulate("--output", "sales", "risky", *varied, *extras)
        rows = list(csv.DictReader(path.read_text().splitlines()))
        self.assertEqual(list(rows[0]), ["trial", "price", "units", "sales", "risky"])
        price, sales = ([float(row[name]) for row in rows] for name in ("price", "sales"))
        summary = outputs["sales"]
        for percent in (1, 5, 25, 50, 75, 95, 99, 99.5):
            self.assertEqual(summary[f"p{percent}"], np.percentile(sales, percent))
        self.assertEqual(summary["mean"], statistics.mean(sales))
        self.assertAlmostEqual(summary["stdev"], statistics.stdev(sales), delta=1e-13)
        self.assertEqual(summary["thresholds"][0]["above"], np.mean(np.array(sales) > 50))
        ranks = np.argsort(np.argsort([price, sales]))
        self.assertAlmostEqual(summary["correlations"]["price"], np.corrcoef(ranks)[0, 1])
        self.assertEqual(outputs["risky"]["errors"], sum(x <= 5 for x in price))

    def test_one_seed_gives_one_summary_everywhere(self):
        words = ("--output", "call", "sales", "--vary=price=pert(1,2,6)", "--trials=500", "-q")
        first = self.command("simulate", *words).stdout
        seed = first.splitlines()[0].removeprefix("500 trials, seed ")
        self.assertIn(" |####", first)
        report = self.folder / "report.json"
        for option in ("--threads=1", "--threads=3", "--backend=reference", "--backend=opencl"):
            again = self.command("simulate", *words, "--seed", seed, option, "--report", report)
            self.assertEqual(again.stdout, first)
        self.assertEqual(json.loads(report.read_text())["scenarios"]["opencl"], 500)

    def test_a_trial_is_saved_as_it_was_drawn(self):
        varied = "--vary=price=normal(4,1)"
        sales = self.simulate("--output=sales", varied)["sales"]
        replay = (varied, "--seed=7", f"--trial={sales['min_trial']}")
        self.recalc(*replay, "--spill=G1=RANDARRAY(2)")
        self.assertEqual(self.saved_values()[2][1], sales["min"])
        formulas = [v for row in openpyxl.load_workbook(self.output)["Data"].values for v in row]
        self.assertIn("=price*units", formulas)
        self.assertNotIn("RAND", str(formulas))
        self.command("recalc", *replay, "-o", self.input, status=2)
        self.recalc("--trial=1", status=2)

    def test_what_cannot_be_meant_is_refused(self):
        for words, cause in [
            ((), "nothing varies"),
            (("--vary=steps=normal(0,1)",), "nothing varies"),
            (("--vary=fixed=normal(0,1)",), "named constant"),
            (("--vary=price=normal(0,1)", "--threshold=units=1"), "names no output"),
            (("--vary=price=normal(0,1)", "--html", self.folder / "no" / "a.html"), "cannot"),
        ]:
            run = self.command("simulate", "--output=sales", *words, status=1)
            self.assertIn(cause, run.stderr)
        self.command("simulate", "--output=call", "--trials=0", status=2)
        self.command("simulate", "--output=call", "--html", self.input, status=2)
        run = self.command("simulate", "--output=call", "--trials=1", "--vary=units=uniform(1,2)")
        self.assertIn("no output depends on units", run.stderr)

    def test_the_page_keeps_texts_as_text_and_needs_nothing_else(self):
        page = self.folder / "page.html"
        self.simulate("--output", "'<b>&'!C1", "--html", page)
        tags, texts, parser = set(), [], html.parser.HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.update([tag], dict(attributes))
        parser.handle_data = texts.append
        parser.feed(page.read_text())
        self.assertEqual(tags & {"script", "b", "src", "href"}, set())
        self.assertLessEqual({"'<b>&'!C1", f"'<b>&'!B1 ({HOSTILE})"}, set(texts))
        self.assertEqual(page.read_text().count("<svg"), 3)

    def test_an_interruption_leaves_no_file(self):
        files = ("-o", self.folder / "s.csv", "--html", self.folder / "s.html")
        for stop in (signal.SIGTERM, signal.SIGKILL):
            words = ("simulate", self.input, "--output=call", "--trials=1e12", *files)
            with subprocess.Popen([PROGRAM, *words]) as process:
                time.sleep(0.5)
                process.send_signal(stop)
            self.assertEqual(process.returncode, -stop)
            self.assertEqual(list(self.folder.iterdir()), [self.input])


class Solve(Model):
    def test_the_solution_is_printed_and_saved(self):
        solution = self.json("solve", "--target=E2=75", "--change=price", "-o", self.output)
        self.assertEqual(solution, {"value": 10, "reached": 75})
        self.assertEqual([row[1] for row in self.saved_values()[:3]], [10, 10, 100])
        text = self.command("solve", "--target=hidden=-9", "--change=units").stdout
        self.assertEqual(text, "units = -2.5 (it was 10)\nhidden = -9\n")

    def test_no_solution_is_said_plainly_and_saves_nothing(self):
        for words, cause in [
            (("--target=steps=7.5",), "steps jumps past 7.5"),
            (("--target=risky=2",), "risky stays below 2"),
            (("--target=sales=-5", "--between", "0", "9"), "sales stays above -5"),
            (("--target=day=1",), "does not depend on"),
            (("--target=macro=1",), "MYMACRO"),
            (("--target=sales=1,5",), "write a number"),
        ]:
            run = self.command("solve", "--change=price", "-o", self.output, *words, status=1)
            self.assertIn(cause, run.stderr)
        self.assertFalse(self.output.exists())

    def test_run_solves_each_row(self):
        words = ("--inputs", "-", "-o", "-", "--change=price")
        table = "units,plan\n5,100\n0,100\n8,2\n"
        run = self.command("run", *words, "--target=sales=plan", "--output=steps", input=table)
        self.assertEqual(
            run.stdout, "units,plan,price,steps\n5,100,20,20\n0,100,#N/A,#N/A\n8,2,0.25,0\n"
        )
        self.assertIn("no solution in 1 row, whose results are #N/A; in row 3", run.stderr)
        self.command("run", *words, "--target=sales=1", "--strict", input=table, status=1)
        run = self.command("run", *words, "--target=sales=6", input="price,units\n1,2\n")
        self.assertEqual(run.stdout, "price,units,price (solved)\n1,2,3\n")
