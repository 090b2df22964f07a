"""A file that cannot be read gets a message that names the cause, and nothing is written."""

import struct

from program import SHEET, ProgramTest, package, worksheet

COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1").ljust(1024, b"\0")


class BadFiles(ProgramTest):
    def assert_refused(self, cause):
        self.assertRegex(self.recalc(status=1).stderr, cause)
        self.assertFalse(self.output.exists())

    def test_files_that_are_no_workbook(self):
        self.assert_refused("No such file")
        causes = {
            b"": "empty",
            b"a,b\n1,2\n": "not a workbook",
            COMPOUND_FILE + "Workbook".encode("utf-16-le"): r"\.xls\b",
            COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"): "encrypted",
        }
        for content, cause in causes.items():
            with self.subTest(cause):
                self.input.write_bytes(content)
                self.assert_refused(cause)
        self.write({"photo.png": ""})
        self.assert_refused("holds no workbook")

    def test_a_truncated_file(self):
        self.write_rows("")
        self.input.write_bytes(self.input.read_bytes()[:-100])
        self.assert_refused("truncated")

    def test_a_missing_sheet(self):
        self.write({name: text for name, text in package("").items() if name != SHEET})
        self.assert_refused("sheet1.xml is missing")

    def test_damaged_sheets(self):
        causes = {
            "<row><c></row>": "sheet1.xml is not valid XML",
            '<row r="1048577"/>': "limit of 1 to 1048576",
            '<row><c r="XFE1"/></row>': "limit of A1 to XFD1048576",
            "<row>" + "<c/>" * 16385 + "</row>": "limit of 16384 cells",
            '<row><c t="s"><v>0</v></c></row>': "A1 holds a value that does not fit",
            "<row><c/><c><v>1,5</v></c></row>": "B1 holds a value that does not fit",
            "<a>" * 300 + "</a>" * 300: "limit of 256 elements",
            f"<row><c><v>{'1' * (17 << 20)}</v></c></row>": "longer than the limit",
            f"<!--{' ' * (17 << 20)}-->": "longer than the limit",
        }
        for rows, cause in causes.items():
            with self.subTest(cause):
                self.write_rows(rows)
                self.assert_refused(cause)

    def test_entities_are_never_read(self):
        note = self.folder / "note.txt"
        note.write_text("1")
        doctype = f'<!DOCTYPE worksheet [<!ENTITY e SYSTEM "{note.as_uri()}">]>'
        self.write(package(doctype + worksheet("<row><c><v>&e;</v></c></row>")))
        self.assert_refused("DTD")

    def claim(self, field, number, count=1):
        """Makes the zip directory give `number` in a field of each of its last `count` parts."""
        offset = {"checksum": 16, "packed size": 20, "size": 24}[field]
        data = bytearray(self.input.read_bytes())
        entry = len(data)
        for _ in range(count):
            entry = data.rindex(b"PK\1\2", 0, entry)
            struct.pack_into("<I", data, entry + offset, number)
        self.input.write_bytes(data)

    def test_a_file_that_unpacks_past_the_limit(self):
        self.write_rows("")
        self.claim("size", 3 << 30, 2)
        self.assert_refused("unpacks to more than the limit")

    def test_a_part_that_is_not_what_the_directory_claims(self):
        for field, number, message in (
            ("size", 100, "longer than the archive says"),
            ("size", 100_000, "shorter than the archive says"),
            ("packed size", 20, "cannot be unpacked"),
            ("checksum", 1, "fails its checksum"),
        ):
            self.write_rows("<row/>" * 1000)
            self.claim(field, number)
            self.assert_refused(message)
