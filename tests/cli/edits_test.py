"""`--set` means what was typed, or refuses."""

import datetime

import openpyxl
import xlsxwriter
from program import ProgramTest


class EditsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        with xlsxwriter.Workbook(self.input) as book:
            inputs, other = book.add_worksheet("Inputs"), book.add_worksheet("Jan 24")

            def style(code):
                return book.add_format({"num_format": code})

            inputs.write("A1", 0.04)
            inputs.write("A2", datetime.date(2023, 12, 31), style("yyyy-mm-dd"))
            inputs.write("A3", "North")
            inputs.write("A4", "00123", style("@"))
            inputs.write("A5", None, style("0.00"))
            inputs.write("A6", datetime.date(2023, 12, 31), style("dd/mm/yyyy"))
            inputs.write("A7", 7, style("@"))
            inputs.write_column("B1", [1, 2, 3])
            inputs.write_formula("C1", "=SUM(Prices)*Growth", value=6.6)
            inputs.write_formula("C2", "=Twice", value=2.2)
            inputs.set_column("E:E", None, style("@"))
            inputs.merge_range("F1:G2", 5, style("0"))
            other.write_formula("A1", '=Region&"!"', value="West!")
            other.add_table("C1:C3", {"name": "Sales", "columns": [{"header": "Price"}]})
            book.define_name("TaxRate", "=Inputs!$A$1")
            book.define_name("Prices", "=Inputs!$B$1:$B$3")
            book.define_name("Growth", "=1.1")
            book.define_name("Twice", "=Growth*2")
            book.define_name("Box", "=Inputs!$F$1:$G$2")
            book.define_name("'Jan 24'!Region", '="West"')

    def saved(self, cell, *edits, sheet="Inputs"):
        self.recalc(*(f"--set={edit}" for edit in edits))
        return openpyxl.load_workbook(self.output, data_only=True)[sheet][cell].value

    def refusal(self, edit):
        self.output.unlink(missing_ok=True)
        message = self.recalc(f"--set={edit}", status=1).stderr
        self.assertFalse(self.output.exists())
        return message


class Values(EditsTest):
    def test_text_over_a_number_or_a_date_is_refused_with_the_cause(self):
        causes = {
            "31/01/2024": "day first",
            "31.1.24": "day first",
            "1.000,50": "decimal comma",
            "1 000,50": "decimal comma",
            "0,125": "decimal comma",
            "1234,567": "decimal comma",
            "nan": "finite",
            "-Infinity": "finite",
            "5bp": 'found "bp"',
            "0.O5": 'found "O5"',
            "2024-02-30": "no valid",
            "1e999": "in a number",
            "North": "this is text",
            " ": "this is text",
        }
        for typed, cause in causes.items():
            for cell in ("A1", "A2"):
                with self.subTest(typed=typed, cell=cell):
                    self.assertIn(cause, self.refusal(f"{cell}={typed}"))

    def test_an_apostrophe_forces_text(self):
        self.assertEqual(self.saved("A1", "A1='5bp"), "5bp")

    def test_an_empty_cell_takes_text_unless_it_was_meant_as_a_number(self):
        self.assertEqual(self.saved("D1", "D1=5bp"), "5bp")
        self.assertEqual(self.saved("A5", "A5=Total"), "Total")
        self.assertEqual(self.saved("A3", "A3=1.2.24"), "1.2.24")
        self.assertIn("formatted for a number", self.refusal("A5=5bp"))
        self.assertIn("day first", self.refusal("D1=31/01/2024"))

    def test_pasted_signs_and_spaces_are_read(self):
        for typed, number in {"\u22125%": -0.05, "\u20131,200.5": -1200.5, "\xa07 ": 7}.items():
            self.assertEqual(self.saved("A1", f"A1={typed}"), number)
        self.assertEqual(self.saved("A1", 'A1==B3\u22121&"\u2212"'), "2\u2212")

    def test_a_date_that_could_be_two_is_refused_where_the_day_is_shown_first(self):
        self.assertIn("YYYY-MM-DD", self.refusal("A6=01/02/2024"))
        for edit in ("A6=2024-01-02", "A2=1/2/2024", "A2=Jan 2, 2024", "A2=2 Jan,2024"):
            self.assertEqual(self.saved(edit[:2], edit).date(), datetime.date(2024, 1, 2))

    def test_a_fraction_is_not_taken_for_a_month(self):
        self.assertIn("fraction or a month", self.refusal("A1=1/50"))
        self.assertEqual(self.saved("A2", "A2=3/2024").date(), datetime.date(2024, 3, 1))

    def test_a_cell_formatted_as_text_takes_text(self):
        for cell, typed in (("A4", "00456"), ("A4", "TRUE"), ("E9", "1,5"), ("A7", "007")):
            self.assertEqual(self.saved(cell, f"{cell}={typed}"), typed)

    def test_a_code_keeps_its_leading_zeros_in_place_of_another(self):
        self.assertEqual(self.saved("D1", "D1='00123", "D1=00456"), "00456")
        self.assertEqual(self.saved("A1", "A1=00456"), 456)

    def test_a_number_in_a_cell_formatted_as_text_stays_a_number(self):
        self.assertEqual(self.saved("A7", "A7=8"), 8)

    def test_text_is_no_longer_than_a_cell_holds(self):
        self.assertIn("32,767", self.refusal("A3=" + "x" * 32768))


class Targets(EditsTest):
    def test_a_mistyped_name_is_refused_with_the_nearest_names(self):
        for typed in ("Tax1", "TAX1", "Inputs!Tax1", "TaxRat", "Tax Rate"):
            self.assertIn("nearest names: TaxRate,", self.refusal(f"{typed}=5"))
        self.assertIn("nearest names: 'Jan 24'!Region", self.refusal("Region=East"))
        self.assertIn("nearest sheets: Inputs", self.refusal("Input!A1=5"))

    def test_a_far_cell_is_set_if_it_is_plainly_an_address(self):
        for typed, cell in {"Inputs!TAX1": "TAX1", "$TAX$1": "TAX1", "a9000": "A9000"}.items():
            self.assertEqual(self.saved(cell, f"{typed}=5"), 5)

    def test_with_several_sheets_a_formula_is_replaced_only_on_a_named_sheet(self):
        for edit in ("C1=5", "B1:C1=5", "C1==1"):
            self.assertIn("formula in Inputs!C1", self.refusal(edit))
        self.assertEqual(self.saved("C1", "Inputs!C1=5"), 5)

    def test_a_range_takes_a_value_an_array_or_a_filled_formula(self):
        totals = {
            "Prices=5": 15,
            "B3:B1={4;5;-6}": 3,
            "Prices=={4,5,6}": 15,
            "Prices==ROW(A1)*10": 60,
            "Inputs!B:B=1": 3,
            "Prices=": 0,
        }
        for edit, total in totals.items():
            self.assertAlmostEqual(self.saved("C1", edit), total * 1.1)
        self.assertEqual(self.saved("C3", "Sales[Price]=9", sheet="Jan 24"), 9)
        self.assertIn("3 by 1, but the array is 1 by 2", self.refusal("Prices={1,2}"))
        self.assertIn("in B1: this is text", self.refusal("Prices=x"))

    def test_of_merged_cells_only_the_first_is_set(self):
        self.assertEqual(self.saved("D1", "Box=2", "D1==SUM(Box)"), 2)
        self.assertIn("merged into Inputs!F1", self.refusal("G2=2"))

    def test_a_named_constant_is_set_and_saved(self):
        self.assertEqual(self.saved("C2", "growth=5%"), 0.1)
        self.assertEqual(openpyxl.load_workbook(self.output).defined_names["Growth"].value, "0.05")
        self.assertEqual(self.saved("A1", "'Jan 24'!Region=<\"E\">", sheet="Jan 24"), '<"E">!')
        self.filldown("check", self.output)
        self.assertEqual(self.saved("C2", "Growth==1/4"), 0.5)
        self.assertIn("Set Growth: 1.1 -> =1-2", self.recalc("--set=Growth==1-2").stdout)

    def test_a_named_constant_stays_a_constant_of_its_kind(self):
        self.assertIn('found "bp"', self.refusal("Growth=5bp"))
        self.assertIn("cannot be empty", self.refusal("Growth="))
        self.assertIn("cannot refer", self.refusal("Growth==A1"))
        self.assertIn("stands for =Growth*2", self.refusal("Twice=3"))


class Formulas(EditsTest):
    def test_a_formula_that_excel_could_not_load_is_refused(self):
        causes = {
            "PMT(1,2)": "PMT takes 3 to 5 arguments",
            "Macro(1)+ABS()": "ABS takes 1 argument",
            "ROUND(A1)": "ROUND takes 2 arguments",
            "_xlfn.NORM.DIST(1,0,1)": "NORM.DIST takes 4 arguments",
            "COUNTIF({1,2},1)": "must be a reference",
            "SUMIFS(B1:B3,(B1:B3*2),1)": "argument 2 of SUMIFS",
            f'LEN("{"x" * 256}")': "255 characters",
            "+".join(["1000000"] * 1025): "8,192 characters",
            "ABS(" * 66 + "1" + ")" * 66: "64 deep",
        }
        for typed, cause in causes.items():
            with self.subTest(typed=typed[:30]):
                self.assertIn(cause, self.refusal(f"D1=={typed}"))
        self.assertIn("takes 2", self.recalc("--spill=D1==ROUND(B1:B3)", status=1).stderr)

    def test_a_formula_at_the_limits_is_taken(self):
        self.assertEqual(self.saved("D1", f'D1==LEN("{"é" * 255}")'), 255)
        self.assertEqual(self.saved("D1", "D1==COUNTIF((INDEX(B:B,1):B3),2)"), 1)


class Summary(EditsTest):
    def test_each_edit_is_listed_as_old_and_new(self):
        edits = ("TaxRate=5%", "A2=1/31/2024", "A4=00456", "Inputs!C1=", "Growth=2", "B1:B2==A1")
        self.assertEqual(
            self.recalc(*(f"--set={edit}" for edit in edits)).stdout.splitlines()[:7],
            [
                "Set Inputs!A1: 0.04 -> 0.05",
                "Set Inputs!A2: 2023-12-31 -> 2024-01-31",
                'Set Inputs!A4: "00123" -> "00456"',
                "Set Inputs!C1: =SUM(Prices)*Growth -> (blank)",
                "Set Growth: 1.1 -> 2",
                "Set Inputs!B1: 1 -> =A1",
                "Set Inputs!B2: 2 -> =A2",
            ],
        )
        self.assertIn("and 88 more cells of Inputs!D1:D100", self.recalc("--set=D1:D100=1").stdout)
        self.assertEqual(self.recalc("--set=A1=1", "--quiet").stdout, "")
