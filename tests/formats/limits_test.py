"""With 2 GB and ten seconds of CPU time, any input gets the right result or a clear error."""

import io
import random
import resource
import subprocess
import zipfile

import ods_test as ods
from program import PROGRAM, SHEET, ProgramTest, formula, package, relationships, worksheet


def confine():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def xlsx(rows, **others):
    return zipped(package(worksheet(rows), **others))


def flat(*rows, **around):
    return ods.document(*rows, **around).encode()


def rows(count):
    return f' t:number-rows-repeated="{count}"'


def columns(count):
    return f' t:number-columns-repeated="{count}"'


def sheets(count, content):
    return "".join(f'<t:table t:name="S{i}">{content}</t:table>' for i in range(count))


class ConfinedTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.input = self.folder / "input"
        self.output = self.folder / "output"

    def run_on(self, data, output=None):
        """The error; None if there was none. Either way, nothing else may have changed."""
        output = output or self.output
        self.input.write_bytes(data)
        output.write_text("earlier")
        before = set(self.folder.iterdir())
        words = [PROGRAM, "recalc", self.input, "-o", output, "--backend=cpu", "--threads=2"]
        run = subprocess.run(
            words, capture_output=True, preexec_fn=confine, timeout=300, check=False
        )
        self.warnings = run.stderr.decode(errors="replace")
        self.assertIn(run.returncode, (0, 1), self.warnings)
        self.assertEqual(self.input.read_bytes(), data)
        self.assertEqual(set(self.folder.iterdir()), before)
        if run.returncode == 0:
            return None
        self.assertEqual(output.read_text(), "earlier")
        self.assertRegex(self.warnings, r"filldown: \S")
        self.assertNotIn("out of memory", self.warnings)
        return self.warnings

    def lines(self, data):
        path = self.folder / "out.csv"
        self.assertIsNone(self.run_on(data, path))
        return path.read_text().splitlines()


class PastALimit(ConfinedTest):
    def assert_refused(self, cause, **files):
        for name, data in files.items():
            with self.subTest(name):
                self.assertLess(len(data), 5 << 20)
                self.assertIn(cause, self.run_on(data) or "no error")

    def test_few_bytes_that_stand_for_many_cells(self):
        full_row = ods.row(ods.number(1, columns(16384)))
        spanned = ' t:number-matrix-rows-spanned="1000" t:number-matrix-columns-spanned="1000"'
        last_column = ods.row(f"<t:table-cell{columns(16383)}/>", ods.number(1))
        arrays = (
            f'<row r="{i}001"><c><f t="array" ref="A{i}001:ZZ{i}999">1</f></c></row>'
            for i in range(1, 1000)
        )
        hidden = ods.row(more=rows(1 << 20) + ' t:visibility="collapse"')
        self.assert_refused(
            "need more room than the limit of",
            repeats=flat(ods.row(ods.number(1, columns(200)), more=rows(1 << 20))),
            repeated_formulas=flat(ods.row(ods.formula("[.Z1]"), more=rows(1 << 20))),
            gaps=flat((full_row + ods.row(more=rows(63))) * 500),
            matrices=flat((ods.row(ods.formula("1", spanned)) + ods.row(more=rows(999))) * 1000),
            arrays=xlsx("".join(arrays)),
            wide_sheets=flat(after=sheets(5000, last_column)),
            hidden_rows=flat(after=sheets(20_000, hidden)),
            spaces=flat(ods.row(ods.text('<x:p><x:s x:c="65536"/></x:p>') * 16000)),
        )

    def test_too_many_cells(self):
        every_cell = ods.row(ods.number(1, columns(16384)), more=rows(1 << 20))
        self.assert_refused("the limit of 268435456 cells", repeats=flat(every_cell))

    def test_too_many_wide_tables(self):
        parts = package(worksheet(""))
        tables = {f"t{i}": f'<table name="t{i}" ref="A1:XFD9"/>' for i in range(5000)}
        links = relationships(*(("table", f"/{name}") for name in tables))
        parts |= tables | {"xl/worksheets/_rels/sheet1.xml.rels": links}
        self.assert_refused("need more room than the limit of", tables=zipped(parts))

    def test_a_zip_bomb(self):
        self.assert_refused("bytes for a file of its size", bomb=xlsx("<row/>" + " " * (200 << 20)))

    def test_too_many_sheets(self):
        parts = package(worksheet(""))
        parts["xl/workbook.xml"] = f"<workbook><sheets>{'<sheet/>' * 10**6}</sheets></workbook>"
        self.assert_refused(
            "the limit of 65536 sheets", xlsx=zipped(parts), ods=flat(after=sheets(70_000, ""))
        )

    def test_a_long_text(self):
        text = "x" * 300_000
        self.assert_refused(
            "text is longer than the limit of 262144 bytes",
            inline=xlsx(f"<row><c><is><t>{text}</t></is></c></row>"),
            shared=xlsx("", sharedStrings=f"<sst><si><t>{text}</t></si></sst>"),
            ods=flat(ods.row(ods.text(f"<x:p>{text}</x:p>"))),
        )

    def test_files_that_would_take_quadratic_time(self):
        upwards = (f'<row r="{row}"><c><v>1</v></c></row>' for row in range(300_000, 0, -1))
        self.assert_refused("1000 rows out of order", upwards=xlsx("".join(upwards)))
        prefixes = "".join(f' xmlns:p{i}="u"' for i in range(50_000))
        self.assert_refused("256 namespaces", prefixes=xlsx(f"<row{prefixes}/>"))

    def test_formulas_that_are_too_large_keep_their_saved_values(self):
        causes = {
            "1" + "+1" * 70_000: "longer than 131072 bytes",
            "ABS(" * 5000 + "1" + ")" * 5000: "more than 4500 operations deep",
        }
        for text, cause in causes.items():
            with self.subTest(cause):
                self.assertEqual(
                    self.lines(xlsx(f"<row><c><f>{text}</f><v>7</v></c></row>")), ["7"]
                )
                self.assertIn(cause, self.warnings)

    def test_calculations_that_are_too_large_give_errors(self):
        results = {
            "SUM(SEQUENCE(1000000,1000))": "#NUM!",
            "LET(f,LAMBDA(g,g(g)+g(g)),f(f))": "#NUM!",
            "SUM(MMULT(SEQUENCE(3000,3000),SEQUENCE(3000,3000)))": "#NUM!",
            'REPT("x",1E+300)': "#VALUE!",
            'REGEXTEST(REPT("a",30000)&"!b","(?:(?=a*+)a)*+b[cd]")': "#VALUE!",
            'SEARCH(REPT("*a",100)&"b",REPT("a",30000))': "#VALUE!",
            'COUNTIF(2:1048576,"<>1")': str((2**20 - 1) * 2**14),
        }
        cells = "".join(map(formula, results))
        self.assertEqual(self.lines(xlsx(f"<row>{cells}</row>")), [",".join(results.values())])


class WithinTheLimits(ConfinedTest):
    def test_a_flat_chain_of_thousands_of_terms(self):
        cells = "<c><v>2</v></c>" + formula("+".join(["A1"] * 2700))
        self.assertEqual(self.lines(xlsx(f"<row>{cells}</row>")), ["2,5400"])

    def test_a_full_column_in_which_each_cell_needs_its_neighbour(self):
        count = 1 << 20
        follower = '<row><c><f t="shared" si="0"/></c></row>'

        def chain(step):
            return f'<row><c><f t="shared" si="0">{step}</f></c></row>' + follower * (count - 2)

        start = "<row><c><v>1</v></c></row>"
        expected = [str(i + 1) for i in range(count)]
        self.assertTrue(self.lines(xlsx(start + chain("A1+1"))) == expected)
        self.assertTrue(self.lines(xlsx(chain("A2+1") + start)) == expected[::-1])

    def test_cells_in_the_far_corners(self):
        first = f"<row>{formula('XFD1048576+SUM(XFD:XFD)')}</row>"
        last = '<row r="1048576"><c r="XFD1048576"><v>21</v></c></row>'
        self.assertIsNone(self.run_on(xlsx(first + last)))
        with zipfile.ZipFile(self.output) as archive:
            self.assertIn(b"<v>42</v>", archive.read(SHEET))


def damage(data, generator):
    """Cuts the bytes short, flips a bit, or drops, doubles or overwrites a few."""
    at = generator.randrange(len(data))
    end = at + generator.randrange(1, 16)
    return generator.choice(
        [
            data[:at],
            data[:at] + bytes([data[at] ^ 1 << generator.randrange(8)]) + data[at + 1 :],
            data[:at] + data[end:],
            data[:end] + data[at:],
            data[:at] + generator.randbytes(end - at) + data[end:],
        ]
    )


XLSX = package(
    worksheet(
        f'<row r="1"><c r="A1"><v>6</v></c><c t="s"><v>0</v></c>{formula("A1*7&B1")}</row>'
        '<row><c><f t="shared" si="0" ref="A2:B2">LEN(B1)</f></c><c><f t="shared" si="0"/></c>'
        '<c><f t="array" ref="C2:C3">A1*{1;2}</f></c></row>'
    ),
    sharedStrings="<sst><si><t>x</t></si></sst>",
)
MATRIX = ' t:number-matrix-rows-spanned="2" t:number-matrix-columns-spanned="1"'
FODS = flat(
    ods.row(ods.number(6), ods.text("<x:p>x</x:p>"), ods.formula("[.A1]*7&[.B1]")),
    ods.row(
        ods.formula("LEN([.B1])"), ods.formula("LEN([.C1])"), ods.formula("[.A1]*{1|2}", MATRIX)
    ),
    ods.row(f"<t:table-cell{columns(3)}/>", more=rows(9)),
)
ODS = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": FODS}
VALUES = ["6,x,42x", "1,3,6", ",,12"]


class Damaged(ConfinedTest):
    """A thousand seeded truncations and corruptions."""

    def test_an_archive_gives_the_clean_result_or_an_error(self):
        generator = random.Random(1)
        path = self.folder / "out.csv"
        for whole in zipped(XLSX), zipped(ODS):
            self.assertEqual(self.lines(whole), VALUES)
            for _ in range(200):
                if self.run_on(damage(whole, generator), path) is None:
                    self.assertEqual(path.read_text().splitlines(), VALUES)

    def test_xml_gives_an_error_or_a_file_that_passes_a_check(self):
        """No checksum covers this damage, so it may well make another valid workbook."""
        generator = random.Random(2)

        def damage_a_part(parts):
            name = generator.choices(list(parts), [len(part) for part in parts.values()])[0]
            part = parts[name] if isinstance(parts[name], bytes) else parts[name].encode()
            return zipped(parts | {name: damage(part, generator)})

        saved = 0
        for _ in range(200):
            for data in damage_a_part(XLSX), damage_a_part(ODS), damage(FODS, generator):
                if self.run_on(data) is None:
                    self.filldown("check", self.output, "--backend=cpu")
                    saved += 1
        self.assertGreater(saved, 50)
