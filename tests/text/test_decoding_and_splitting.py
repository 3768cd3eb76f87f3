import csv
import io

import pytest

from raytaxo.errors import InputError
from raytaxo.text.decoding import decode
from raytaxo.text.delimited import split_records, split_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Größe,Maß\n", "cp1252"),
        ("Men’s shoes\n", "cp1252"),
        ("tea,drink\n" * 30_000 + "café\n", "cp1252"),
        ("茶\n", "gbk"),
        ("café\t茶\n", "utf-16"),
        ("café\t茶\n", "utf-8-sig"),
        ("a\x0bb é", "utf-8"),
    ],
    ids=lambda value: value[:12],
)
def test_files_as_excel_and_notepad_save_them(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_long_cell_leaves_the_process_s_limit_alone():
    limit = csv.field_size_limit()
    _, records = split_text(f'a,"{"x" * (limit + 1)}"\n', ",")
    assert len(records[0].cells[1]) == limit + 1
    assert csv.field_size_limit() == limit < 1 << 20


def test_records_keep_their_text_and_lines():
    text = 'sep=;\r\na;"b\nc"\r\n\r\nd;e'
    delimiter, records = split_text(text, ",")
    assert delimiter == ";"
    assert [r[:2] for r in records] == [(1, []), (3, ["a", "b\nc"]), (4, []), (5, ["d", "e"])]
    assert "".join(record.text for record in records) == text


def test_a_stray_quotation_mark_spoils_no_other_line():
    text = '"Weird tea\tx\n"a ""b"""\ty\n'
    cells = [record.cells for record in split_records(io.StringIO(text), "\t")]
    assert cells == [['"Weird tea', "x"], ['a "b"', "y"]]
    with pytest.raises(InputError, match="Row 1 is not valid CSV"):
        split_text(text.replace("\t", ","), ",")
