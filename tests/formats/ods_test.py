"""OpenDocument spreadsheets, as packages and as flat files."""

from xml.sax.saxutils import quoteattr

from program import ProgramTest, read_parts

NAMESPACES = "".join(
    f' xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in (
        ("o", "office"),
        ("t", "table"),
        ("x", "text"),
        ("s", "style"),
        ("n", "datastyle"),
    )
)


def number(value, more=""):
    return f'<t:table-cell o:value-type="float" o:value="{value}"{more}/>'


def text(paragraphs):
    return f'<t:table-cell o:value-type="string">{paragraphs}</t:table-cell>'


def formula(source, more=""):
    return f"<t:table-cell t:formula={quoteattr('of:=' + source)}{more}/>"


def row(*cells, more=""):
    return f"<t:table-row{more}>{''.join(cells)}</t:table-row>"


def document(*rows, before="", after="", styles=""):
    table = f'<t:table t:name="Data">{"".join(rows)}</t:table>'
    body = f"<o:body><o:spreadsheet>{before}{table}{after}</o:spreadsheet></o:body>"
    return f"<o:document{NAMESPACES}>{styles}{body}</o:document>"


class DocumentTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.input = self.folder / "in.fods"
        self.output = self.folder / "out.fods"

    def lines(self, *rows, **around):
        self.input.write_text(document(*rows, **around))
        return self.csv().splitlines()

    def reopened(self, *words):
        self.recalc(*words)
        self.filldown("check", self.output)
        self.input = self.output
        return self.csv().splitlines()


class OpenDocument(DocumentTest):
    def test_every_type_of_value_is_read(self):
        cells = (
            '<t:table-cell o:value-type="date" o:date-value="1900-01-01T12:00:00"/>',
            '<t:table-cell o:value-type="time" o:time-value="PT36H00M00S"/>',
            '<t:table-cell o:value-type="percentage" o:value="0.5"/>',
            '<t:table-cell o:value-type="boolean" o:boolean-value="true"/>',
            text('<o:annotation><x:p>no</x:p></o:annotation><x:p>a<x:s x:c="2"/>b</x:p>'),
        )
        self.assertEqual(self.lines(row(*cells)), ["1900-01-01T12:00:00,1.5,0.5,TRUE,a  b"])

    def test_years_may_be_negative_or_have_five_digits(self):
        days = ("-0001-12-31", "0001-01-01", "10000-01-01T12:00:00")
        cells = (f'<t:table-cell o:value-type="date" o:date-value="{day}"/>' for day in days)
        self.assertEqual(
            self.lines(row(*cells, formula("[.B1]"))), ["-693594,0001-01-01,2958466.5,-693593"]
        )

    def test_a_faulty_formula_keeps_its_saved_value_or_else_is_an_error(self):
        saved = formula("ABS()", ' o:value-type="float" o:value="7"')
        cells = row(saved, formula("ABS()"), formula("1+*"), formula("NO()"), formula("[.B1]+1"))
        self.assertEqual(self.lines(cells), ["7,#VALUE!,#VALUE!,#NAME?,#VALUE!"])

    def test_indirect_takes_a_dot_or_an_exclamation_mark_after_a_sheet(self):
        addresses = ("Data.A1", "$'Data'.$A$1:B1", "Data.A1:Data.B1", "Data!B1")
        cells = (formula(f'SUM(INDIRECT("{address}"))') for address in addresses)
        self.assertEqual(self.lines(row(number(1), number(2), *cells)), ["1,2,1,3,3,2"])

    def test_repeats_names_and_hidden_rows_count(self):
        names = (
            '<t:named-expressions><t:named-range t:name="top" t:base-cell-address="$Data.$A$1"'
            ' t:cell-range-address="$Data.$A$1:.$B$2"/></t:named-expressions>'
        )
        lines = self.lines(
            row(number(2, ' t:number-columns-repeated="2"'), more=' t:number-rows-repeated="2"'),
            f"<t:table-row-group>{row(number(5), more=' t:visibility=' + quoteattr('filter'))}"
            "</t:table-row-group>",
            row(formula("SUM(top)"), formula("SUBTOTAL(9;[.A1:.A3])")),
            after=names,
        )
        self.assertEqual(lines[-1], "8,4")

    def test_the_settings_choose_the_dialect(self):
        cells = row(text("<x:p>ab</x:p>"), formula('COUNTIF([.A1];"a.")'), formula('[.A1]="AB"'))
        self.assertEqual(self.lines(cells), ["ab,1,FALSE"])
        settings = '<t:calculation-settings t:use-wildcards="true" t:case-sensitive="false"/>'
        self.assertEqual(self.lines(cells, before=settings), ["ab,0,TRUE"])

    def test_a_formula_is_shown_as_the_user_would_type_it(self):
        cells = row(formula('IF([.$C$1];"[.;]";1)'), formula('FORMULA([.A1])&""'))
        self.assertIn('=IF($C$1,""[.;]"",1)', self.lines(cells)[0])

    def test_a_function_is_shown_under_the_name_that_the_user_types(self):
        cells = row(formula("FDIST(1;2;3)+LEGACY.FDIST(1;2;3)"), formula('FORMULA([.A1])&""'))
        self.assertIn("=F.DIST(1,2,3)+FDIST(1,2,3)", self.lines(cells)[0])
        cells = row(formula("COM.MICROSOFT.FLOOR(1;2)"), formula('FORMULA([.A1])&""'))
        self.assertIn("=FLOOR.XCL(1,2)", self.lines(cells)[0])

    def test_only_results_change_in_a_package(self):
        self.input, self.output = self.folder / "in.ods", self.folder / "out.ods"
        cell = (
            '<t:table-cell t:style-name="s" t:formula="of:=1+1"{}><o:annotation/>{}</t:table-cell>'
        )
        old = cell.format(' o:value-type="float" o:value="7"', "<x:p>7</x:p>")
        new = cell.format(' o:value="2" o:value-type="float"', "<x:p>2</x:p>")
        self.write({"mimetype": "m", "content.xml": document(row(old)), "styles.xml": "kept"})
        self.recalc()
        parts = read_parts(self.output)
        self.assertEqual(parts["content.xml"].decode(), document(row(new)))
        self.assertEqual(list(parts), ["mimetype", "content.xml", "styles.xml"])

    def test_a_matrix_and_edits_split_repeated_rows_and_cells(self):
        spans = ' t:number-matrix-rows-spanned="2" t:number-matrix-columns-spanned="2"'
        self.lines(
            row(formula('{1;" a  <"|3;#N/A}', spans)),
            row(
                '<t:table-cell t:number-columns-repeated="3"/>', more=' t:number-rows-repeated="3"'
            ),
        )
        self.assertEqual(
            self.reopened("--set=C3=9", "--set=B6==SUM(A1:A2,C3)"),
            ["1, a  <,", "3,#N/A,", ",,9", ",,", ",,", ",13,"],
        )

    def test_a_row_may_declare_a_prefix_of_its_own(self):
        table = "urn:oasis:names:tc:opendocument:xmlns:table:1.0"
        rows = row(number(1, ' t:number-columns-repeated="2"'), more=' t:number-rows-repeated="2"')
        rows = rows.replace("t:", "u:").replace(" ", f' xmlns:u="{table}" ', 1)
        self.input.write_text(document(rows))
        self.assertEqual(self.reopened("--set=A1=5"), ["5,1", "1,1"])

    def test_an_encrypted_package_and_another_kind_of_document_are_named(self):
        self.input.write_text(f"<o:document{NAMESPACES}><o:body><o:text/></o:body></o:document>")
        self.assertIn("not a spreadsheet", self.recalc(status=1).stderr)
        manifest = "<manifest><file-entry><encryption-data/></file-entry></manifest>"
        self.write({"content.xml": b"\x9c\x01", "META-INF/manifest.xml": manifest})
        self.assertIn("encrypted", self.recalc(status=1).stderr)


def cell_style(name, kind, elements):
    """A cell style, and a data style for it whose name has one more `_`."""
    data = f'<n:{kind}-style s:name="{name}_">{elements}</n:{kind}-style>'
    return data + f'<s:style s:name="{name}" s:family="table-cell" s:data-style-name="{name}_"/>'


def styled(name):
    return f' t:style-name="{name}"'


STYLES = "<o:styles>{}</o:styles>".format(
    cell_style("date", "date", "<n:day/><n:text>/</n:text><n:month/><n:year/>")
    + cell_style("time", "time", "<n:minutes/><n:seconds/>")
    + cell_style("text", "text", "<n:text-content/>")
    + cell_style("tenths", "number", '<n:number n:decimal-places="1"/>')
    + cell_style("percent", "percentage", '<n:number n:decimal-places="0"/><n:text>%</n:text>')
    + cell_style("thousands", "number", '<n:number n:decimal-places="0" n:display-factor="1000"/>')
    + cell_style("powers", "number", '<n:scientific-number n:decimal-places="1"/>')
    + cell_style("quarters", "number", '<n:fraction n:denominator-value="4"/>')
    + cell_style("all", "number", '<n:number n:min-integer-digits="1"/>')
    + cell_style(
        "signed",
        "number",
        '<n:number n:decimal-places="0"/>'
        '<s:map s:condition="value()&gt;=0" s:apply-style-name="tenths_"/>',
    )
    + '<s:style s:name="heir" s:family="table-cell" s:parent-style-name="tenths"/>'
)


class Meaning(DocumentTest):
    def test_a_rewritten_date_or_time_keeps_its_type(self):
        self.lines(
            row(
                '<t:table-cell o:value-type="date" o:date-value="2024-01-31"/>',
                formula("[.A1]+1.25", ' o:value-type="date" o:date-value="2024-02-01"'),
                formula("-1.5", ' o:value-type="time" o:time-value="PT1H"'),
                formula("[.A1]+1/7", styled("date")),
                formula("1/48", styled("time")),
            ),
            styles=STYLES,
        )
        self.recalc("--set=A1=2024-03-02")
        for expected in (
            'o:date-value="2024-03-02" o:value-type="date"',
            'o:date-value="2024-03-03T06:00:00" o:value-type="date"',
            'o:time-value="-PT36H00M00S" o:value-type="time"',
            'o:date-value="2024-03-02T03:25:42.857',
            'o:time-value="PT00H30M00S" o:value-type="time"><x:p>00:30:00</x:p>',
        ):
            self.assertIn(expected, self.output.read_text())
        self.filldown("check", self.output, "--tolerance=0")

    def test_a_cell_has_its_own_format_or_its_rows_or_its_columns(self):
        self.input, self.output = self.folder / "in.ods", self.folder / "out.ods"
        of_row = ' t:default-cell-style-name="time"'
        content = document(
            '<t:table-column/><t:table-column t:default-cell-style-name="date"'
            ' t:number-columns-repeated="2"/>',
            row(number(2), number(2), number(2, styled("all"))),
            row(number(0.5, ' t:number-columns-repeated="2"'), more=of_row),
            row(f"<t:table-cell{styled('text')}/>"),
        )
        self.write({"content.xml": content, "styles.xml": document(styles=STYLES)})
        self.assertEqual(
            self.csv("--set=A3=007", "--set=C3=3").split(),
            ["2,1900-01-01,2", "12:00:00,12:00:00,", "007,,1900-01-02"],
        )

    def test_precision_as_shown_rounds_what_formulas_read(self):
        shown = {
            "tenths": (1.26, 1.3),
            "heir": (1.26, 1.3),
            "percent": (0.126, 0.13),
            "thousands": (1600, 2000),
            "powers": (1260, 1300),
            "quarters": (1.3, 1.25),
            "all": (1.26, 1.26),
            "signed": (-1.26, -1),
        }
        rows = [
            row(number(x, styled(name)), formula(str(x), styled(name)), formula(f"[.A{i}]+[.B{i}]"))
            for i, (name, (x, _)) in enumerate(shown.items(), 1)
        ]
        settings = '<t:calculation-settings t:precision-as-shown="true"/>'
        lines = self.lines(*rows, before=settings, styles=STYLES)
        self.assertEqual(lines, [f"{x},{x},{2 * x}" for _, x in shown.values()])
        self.assertEqual(self.lines(*rows, styles=STYLES)[0], "1.26,1.26,2.52")

    def test_precision_as_shown_follows_the_decimals_of_the_general_format(self):
        styles = (
            '<o:styles><s:default-style s:family="table-cell">'
            '<s:table-cell-properties s:decimal-places="2"/></s:default-style></o:styles>'
        )
        settings = '<t:calculation-settings t:precision-as-shown="true"/>'
        cells = row(formula("1/3"), formula("[.A1]*3"), formula("1>0"))
        self.assertEqual(self.lines(cells, before=settings, styles=styles), ["0.33,0.99,TRUE"])

    def test_an_error_is_set_as_a_formula(self):
        self.lines(row(number(1), formula("ISNA([.A1])")))
        self.assertEqual(self.reopened("--set=A1=#N/A"), ["#N/A,TRUE"])
        self.assertIn('t:formula="of:=#N/A"', self.output.read_text())

    def test_a_blocked_spill_survives_and_spills_once_it_can(self):
        self.lines(row(), row(number(9)))
        self.assertEqual(self.reopened("--spill=A1=={1;2}"), ["#SPILL!", "9"])
        self.assertEqual(self.reopened("--set=A2="), ["1", "2"])
        self.assertEqual(self.reopened("--set=A1=5"), ["5"])

    def test_merged_cells_block_a_spill(self):
        self.lines(row(), row('<t:table-cell t:number-columns-spanned="2"/>'))
        self.assertEqual(self.csv("--spill=B1=={1;2}").split(), [",#SPILL!"])

    def test_the_null_year_places_years_of_two_digits(self):
        years = ("YEAR(DATE(49;1;1))", "YEAR(DATE(50;1;1))", 'YEAR(DATEVALUE("1/2/35"))')
        cells = row(*map(formula, years))
        for first, expected in {1950: "2049,1950,2035", 1900: "1949,1950,1935"}.items():
            self.lines(cells, before=f'<t:calculation-settings t:null-year="{first}"/>')
            for backend in ("reference", "cpu", "opencl"):
                self.assertEqual(self.csv("--backend", backend).split(), [expected])
        self.assertEqual(self.lines(cells), ["1949,1950,1935"])

    def test_a_named_constant_is_set_and_saved(self):
        names = (
            '<t:named-expressions><t:named-expression t:name="Rate" t:expression="of:=0.5"'
            ' t:base-cell-address="$Data.$A$1"/></t:named-expressions>'
        )
        self.lines(row(formula("Rate*2")), after=names)
        self.assertEqual(self.reopened("--set=rate=3", "--set=A3=1"), ["6", "", "1"])
        self.assertEqual(self.reopened("--set=rate=-4"), ["-8", "", "1"])
        self.assertEqual(self.reopened('--set=rate==LEN(IF(TRUE,"a,;"))+SUM({1,2;3,4})')[0], "26")
        self.assertIn("(TRUE;&quot;a,;&quot;))+SUM({1;2|3;4})", self.output.read_text())

    def test_an_edit_of_a_pivot_tables_source_is_warned_of(self):
        pivot = (
            '<t:data-pilot-tables><t:data-pilot-table t:name="Totals"'
            ' t:target-range-address="Data.E1:Data.F3">'
            '<t:source-cell-range t:cell-range-address="Data.A1:Data.A2"/>'
            "</t:data-pilot-table></t:data-pilot-tables>"
        )
        self.lines(row(formula("[.B1]"), number(1), number(2)), after=pivot)
        self.assertRegex(self.recalc("--set=B1=5").stderr, '"Totals" on Data .* at Data!A1')
        self.assertEqual(self.recalc("--set=C1=5").stderr, "")

        reader = formula('GETPIVOTDATA("Sum";[.E1])', ' o:value-type="float" o:value="1"')
        self.input.write_text(document(row(number(1), reader), after=pivot))
        self.assertRegex(self.recalc("--set=A1=5").stderr, "B1 is an error.*pivot table in Data!E1")

        macro = formula("MYMACRO([.C1])", ' o:value-type="float" o:value="1"')
        self.input.write_text(document(row(macro, reader, number(1), number(1)), after=pivot))
        self.assertRegex(self.recalc("--set=C1=5").stderr, "B1 is an error.*pivot table in Data!E1")
        self.assertNotRegex(self.recalc("--set=D1=5").stderr, "is an error|pivot table")

    def test_an_unknown_value_stays_unknown_in_a_later_run(self):
        macro = formula("MYMACRO([.A1])", ' o:value-type="float" o:value="7"')
        self.input.write_text(document(row(number(1), macro, formula("IFERROR([.B1];0)"))))
        self.recalc("--set=A1=2")
        self.output.replace(self.input)
        self.assertEqual(self.csv().strip(), "2,#N/A,#N/A")

    def test_numerals_around_a_hyphen_are_no_date(self):
        self.input.write_text(document(row(formula('TEXT("1-2";"0")'), formula('TEXT("1/2";"d")'))))
        self.assertEqual(self.csv().strip(), "1-2,2")
