"""`filldown run`: a scenario for each row of a table."""

import json

import xlsxwriter
from program import ProgramTest

TABLE = "id,price,region\r\na,10,north\r\nb,-2.5,south\r\n"
RESULTS = "id,price,region,total\r\na,10,north,30\r\nb,-2.5,south,-2.5\r\n"


class Run(ProgramTest):
    def setUp(self):
        super().setUp()
        self.table = self.folder / "table.csv"
        self.output = self.folder / "results.csv"
        cells = {
            "price": 1,
            "region": "north",
            "factor": 3,
            "total": '=price*IF(region="north",factor,1)',
            "label": '=region&""',
            "noise": "=RAND()",
            "loop": "=1+loop*price",
            "macro": "=MYMACRO(price)",
        }
        with xlsxwriter.Workbook(self.input) as book:
            sheet = book.add_worksheet("Data")
            for row, (name, entry) in enumerate(cells.items()):
                sheet.write(row, 0, entry)
                book.define_name(name, f"=Data!$A${row + 1}")
            sheet.write("B1", "=45321+price", book.add_format({"num_format": "yyyy-mm-dd"}))
            book.define_name("fixed", "=5")

    def run_table(self, table, *words, outputs=("total",), status=0):
        self.table.write_bytes(table if isinstance(table, bytes) else table.encode())
        files = ("--inputs", self.table, "-o", self.output)
        return self.filldown("run", self.input, *files, "--output", *outputs, *words, status=status)

    def results(self, table, *words, **options):
        self.run_table(table, *words, **options)
        return self.output.read_bytes().decode()

    def test_the_results_follow_the_columns_of_the_table(self):
        report = self.folder / "report.json"
        summary = self.run_table(TABLE, "--report", report).stdout
        self.assertEqual(self.output.read_bytes().decode(), RESULTS)
        self.assertIn("Inputs: price (Data!A1), region (Data!A2)\nPassed through: id\n", summary)
        facts = json.loads(report.read_text())
        self.assertEqual(facts["scenarios"], {"opencl": 0, "cpu": 2, "recalculated": 0})
        self.assertGreater(facts["compile_ms"] * facts["run_ms"], 0)

    def test_edits_come_first(self):
        self.assertIn("a,10,north,70\r\n", self.results(TABLE, "--set", "factor=7"))

    def test_standard_input_and_output(self):
        words = ("--inputs", "-", "--output", "total", "-o", "-")
        run = self.filldown("run", self.input, *words, input=TABLE)
        self.assertEqual(run.stdout.splitlines(), RESULTS.splitlines())
        self.assertIn("2 scenarios", run.stderr)

    def test_tables_as_people_save_them(self):
        for table in (
            "\ufeff" + TABLE,
            TABLE.replace(",", ";"),
            TABLE.replace(",", "\t"),
            "sep=;\n" + TABLE.replace(",", ";"),
            TABLE.replace("\r\n", "\r"),
            "\n" + TABLE.replace("\r\n", ",,\n,,\n\n"),
            TABLE.replace(",", " , ").rstrip(),
            TABLE.replace("north", '"north"'),
        ):
            self.assertEqual(self.results(table), RESULTS, table)
        self.assertEqual(self.results("PRICE\n50%\n"), "PRICE,total\r\n50%,1.5\r\n")
        self.assertEqual(self.results("price\n"), "price,total\r\n")

    def test_rows_are_whole_and_in_order_across_megabytes(self):
        rows = [f'"{row},\n{"é" * (row % 1500)}",{row}' for row in range(2500)]
        results = self.results("id,price\n" + "\n".join(rows))
        expected = "".join(f"{row},{3 * i}\r\n" for i, row in enumerate(rows))
        self.assertTrue(results == "id,price,total\r\n" + expected)

    def test_a_bad_table_names_the_cause_and_leaves_the_old_results(self):
        self.output.write_text("old")
        for table, cause in [
            ("", "empty"),
            ("Prices\n" + TABLE, "almost a name"),
            ("My cases\n" + TABLE, "row 1: no column names a cell"),
            ("price,regoin\n1,2", '"regoin": it is almost a name; the nearest names: region'),
            ("region,Price ($)\n1,2", "almost a name"),
            ("price,Q1\n1,2", '"Q1": it is the address of an empty cell'),
            ("price,Dtaa!A3\n1,2", "nearest sheets: Data"),
            ("price,fixed\n1,2", "named constant"),
            ("A1:A2\n1", "a range"),
            ("price,A1\n1,2", "Data!A1 is an input twice"),
            ("price,total\n1,2", "an output too"),
            ("price\r\n" + "1\r\n" * 99 + "\r\n5bp\r\n", 'row 102, column "price": "5bp"'),
            ("id;price\na;1,500\n", "decimal comma"),
            ("id;price\na;1.500\n", "may mark thousands"),
            ("price\u00a0\n1\n", "price"),
            ("region\n=A1\n", "not formulas"),
            ("id,price\na,1,5\n", "row 2: it has 3 fields"),
            ("id,price\na\n", "row 2: it has 1 field"),
            ('id,price\n"a,1\n', "row 2: a quote is not closed"),
            ("region\nnörth\n".encode("cp1252"), "row 2: this is not text in UTF-8"),
            (TABLE.encode("utf-16"), "UTF-8"),
        ]:
            self.assertIn(cause, self.run_table(table, status=1).stderr)
            self.assertEqual(self.output.read_text(), "old")

    def test_text_stays_text_and_dates_are_dates(self):
        self.assertEqual(
            self.results('id,region\n"=1,2",@home\n', outputs=["label", "B1"]),
            "id,region,label,B1\r\n\"'=1,2\",'@home,'@home,2024-01-31\r\n",
        )

    def test_a_range_gives_a_column_for_each_cell(self):
        self.assertEqual(
            self.results("price\n2", outputs=["A3:A4"]), "price,A3:A4[1],A3:A4[2]\r\n2,3,6\r\n"
        )

    def test_random_numbers_follow_the_seed_and_the_row_alone(self):
        table = "price\n" + "1\n" * 300
        first = self.results(table, "--seed", "3", "--threads", "1", outputs=["noise"])
        self.assertEqual(len(set(first.splitlines())), 301)
        self.assertEqual(self.results(table, "--seed", "3", outputs=["noise"]), first)

    def test_a_scenario_that_does_not_converge_is_an_error_and_is_named(self):
        table = "price\n0\n1\n"
        run = self.run_table(table, "--iterate", "--strict", outputs=["loop"], status=1)
        self.assertIn("in 1 scenario, whose outputs are #NUM!; rows: 3", run.stderr)
        self.assertFalse(self.output.exists())
        self.assertEqual(
            self.results(table, "--iterate", outputs=["loop"]), "price,loop\r\n0,1\r\n1,#NUM!\r\n"
        )

    def test_strict_minds_only_what_the_outputs_need(self):
        self.assertEqual(self.results(TABLE, "--strict"), RESULTS)
        self.assertIn("MYMACRO", self.run_table(TABLE, "--strict", outputs=["A8"], status=1).stderr)

    def test_the_model_is_never_overwritten(self):
        self.run_table(TABLE, "--report", self.input, status=2)
        self.output = self.input
        self.run_table(TABLE, status=2)
