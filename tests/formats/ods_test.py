"""OpenDocument spreadsheets, as packages and as flat files."""

from xml.sax.saxutils import quoteattr

from program import ProgramTest, read_parts

NAMESPACES = "".join(
    f' xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in (("o", "office"), ("t", "table"), ("x", "text"))
)


def number(value, more=""):
    return f'<t:table-cell o:value-type="float" o:value="{value}"{more}/>'


def text(paragraphs):
    return f'<t:table-cell o:value-type="string">{paragraphs}</t:table-cell>'


def formula(source, more=""):
    return f"<t:table-cell t:formula={quoteattr('of:=' + source)}{more}/>"


def row(*cells, more=""):
    return f"<t:table-row{more}>{''.join(cells)}</t:table-row>"


def document(*rows, before="", after=""):
    table = f'<t:table t:name="Data">{"".join(rows)}</t:table>'
    body = f"<o:body><o:spreadsheet>{before}{table}{after}</o:spreadsheet></o:body>"
    return f"<o:document{NAMESPACES}>{body}</o:document>"


class OpenDocument(ProgramTest):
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

    def test_every_type_of_value_is_read(self):
        cells = (
            '<t:table-cell o:value-type="date" o:date-value="1900-01-01T12:00:00"/>',
            '<t:table-cell o:value-type="time" o:time-value="PT36H00M00S"/>',
            '<t:table-cell o:value-type="percentage" o:value="0.5"/>',
            '<t:table-cell o:value-type="boolean" o:boolean-value="true"/>',
            text('<o:annotation><x:p>no</x:p></o:annotation><x:p>a<x:s x:c="2"/>b</x:p>'),
        )
        self.assertEqual(self.lines(row(*cells)), ["2.5,1.5,0.5,TRUE,a  b"])

    def test_years_may_be_negative_or_have_five_digits(self):
        days = ("-0001-12-31", "0001-01-01", "10000-01-01T12:00:00")
        cells = (f'<t:table-cell o:value-type="date" o:date-value="{day}"/>' for day in days)
        self.assertEqual(self.lines(row(*cells)), ["-693594,-693593,2958466.5"])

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
