"""PDF and Word files give their sentences whole, with the file and the page."""

import io

import docx
import pytest
from docx.oxml import OxmlElement
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from raytaxo import InputError
from raytaxo.mining import mine, mine_paths, read_document


def pdf(*pages):
    """A page is its lines, or None for a picture."""
    with rc_context({"pdf.fonttype": 42}), PdfPages(file := io.BytesIO()) as document:
        for lines in pages:
            figure = Figure(figsize=(6, 4))
            for number, line in enumerate(lines or []):
                figure.text(0.1, 0.9 - number / 18, line)
            if lines is None:
                figure.figimage([[0, 1], [1, 0]])
            document.savefig(figure)
    return file.getvalue()


def places(evidence):
    return {(p.hyponym, p.hypernym): p.mentions[0].document for p in evidence.pairs}


def test_a_pdf_s_sentences_run_over_lines_and_pages():
    pages = [
        ["Boats", "A yawl is a boat. We trade with", "many countries, such as", "Norway and Peru."],
        ["Our farms have long grown ce-", "reals such as barley, oats and"],
        ["rye. An owl is a bird."],
    ]
    data = pdf(*(["Annual Report 2026", *lines, str(n)] for n, lines in enumerate(pages, 1)))
    found = places(mine(read_document(data, "a.pdf")))
    assert found == {
        ("yawl", "boat"): "a.pdf, page 1",
        ("Norway", "country"): "a.pdf, page 1",
        ("Peru", "country"): "a.pdf, page 1",
        ("barley", "cereal"): "a.pdf, page 2",
        ("oat", "cereal"): "a.pdf, page 2",
        ("rye", "cereal"): "a.pdf, page 2",
        ("owl", "bird"): "a.pdf, page 3",
    }


def test_a_scan_is_called_one(tmp_path, caplog):
    (tmp_path / "scan.pdf").write_bytes(pdf(None, None))
    with pytest.raises(InputError, match=r"scan\.pdf is a scan.*OCR"):
        mine_paths(tmp_path)
    (tmp_path / "mixed.pdf").write_bytes(pdf(None, ["A yawl is a boat."]))
    assert places(mine_paths(tmp_path)) == {("yawl", "boat"): f"{tmp_path}/mixed.pdf, page 2"}
    assert "scan.pdf is a scan" in caplog.text
    assert "1 of the 2 pages" in caplog.text


def test_word_s_paragraphs_tables_and_pages():
    document = docx.Document()
    document.add_heading("Boats")
    paragraph = document.add_paragraph("A ")
    paragraph.add_run("yawl").bold = True
    paragraph.add_run(" is a boat.")
    document.add_page_break()
    cell = document.add_table(1, 2).cell(0, 1)
    run = cell.paragraphs[0].add_run("An owl is a bird.")
    run.element.insert(0, OxmlElement("w:lastRenderedPageBreak"))
    document.save(file := io.BytesIO())
    assert places(mine(read_document(file.getvalue(), "a.docx"))) == {
        ("yawl", "boat"): "a.docx, page 1",
        ("owl", "bird"): "a.docx, page 2",
    }


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"<html>Not found</html>", "not a PDF"),
        ("a.pdf", b"%PDF-1.7\n1 0 obj", "damaged"),
        ("a.txt", b"%PDF-1.7\n1 0 obj", r"end in \.pdf"),
        ("a.docx", b"plain text", "not a Word document"),
        ("a.doc", b"x", "save it as"),
    ],
)
def test_the_message_names_the_file_and_the_cause(name, data, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_document(data, name)
