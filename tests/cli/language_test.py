"""The formula language from end to end, in a workbook that a script wrote with no values."""

import xlsxwriter
from program import ProgramTest

# Each stands in column A of a sheet, in the row of its place here.
ANSWERS = {
    "=Jan!A1+'Feb ''24'!A2": 21,
    "=Jan!A:A*10": 20,
    "=SUM(Jan:Mar!A1:A2)": 333,
    "=SUM((Jan!A1,Jan!A3:A4))": 8,
    "=SUM(Jan!A1:A3 Jan!2:9)": 5,
    "=Jan!A1 Jan!A2": "#NULL!",
    "=SUM(Jan!A2:INDEX(Jan!A:A,4))": 9,
    "=Rate*SUM(Early)": 1.5,
    "=SUM(Sales[Count])+Sales[[#Totals],[Count]]": 24,
    "=SUM({1,2;3,4}*{10;100})": 730,
    "=_xlfn.LET(_xlpm.x,Jan!A3,_xlpm.x*_xlpm.x)": 9,
    "=Factorial(5)": 120,
    "=SUM(OFFSET(Mar!A1,1,0,2))": 500,
    '=INDIRECT("Mar!A"&2)': 200,
    '=INDIRECT("Mar!R3C1",FALSE)+INDIRECT("R[-1]C",FALSE)': 500,
    "=SUBTOTAL(9,Mar!A1:A4)-SUBTOTAL(109,Mar!A1:A4)": 400,
    "=SUM(_xlfn.ANCHORARRAY(Jan!C1))": 30,
    "=SUM(Jan!D1:D2)": 12,
}


class Language(ProgramTest):
    def setUp(self):
        super().setUp()
        with xlsxwriter.Workbook(self.input) as book:
            sheet = book.add_worksheet("Answers")
            for row, text in enumerate(ANSWERS):
                sheet.write_formula(row, 0, text, None, "")
            jan, feb, mar = map(book.add_worksheet, ("Jan", "Feb '24", "Mar"))
            for month, scale in ((jan, 1), (feb, 10), (mar, 100)):
                month.write_column("A1", [scale * n for n in (1, 2, 3, 4)])
            mar.set_row(3, options={"hidden": True})
            jan.write_dynamic_array_formula("C1", "=A1:A4^2", None, "")
            jan.write_array_formula("D1:D2", "{=A1:A2*4}", None, "")
            columns = [{"header": "Count", "total_function": "sum"}]
            table = {"name": "Sales", "columns": columns, "data": [[5], [7]], "total_row": True}
            feb.add_table("F1:F4", table)
            book.define_name("Rate", "=0.5")
            book.define_name("Early", "=Jan!$A$1:$A$2")
            book.define_name(
                "Factorial", "=_xlfn.LAMBDA(_xlpm.n,IF(_xlpm.n<2,1,_xlpm.n*Factorial(_xlpm.n-1)))"
            )

    def answers(self, *words):
        self.recalc("--strict", *words)
        return dict(zip(ANSWERS, (row[0] for row in self.saved_values()), strict=True))

    def test_each_kind_of_formula_is_calculated(self):
        self.assertEqual(self.answers(), ANSWERS)

    def test_each_kind_of_reference_sees_an_edit(self):
        answers = self.answers("--set", "Jan!A2=5", "--set", "Mar!A3=0")
        changed = [value for text, value in answers.items() if value != ANSWERS[text]]
        self.assertEqual(changed, [50, 336, 8, 12, 3, 200, 200, 51, 24])
