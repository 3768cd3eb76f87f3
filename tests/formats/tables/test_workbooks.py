"""Saving a workbook changes the cells that must change, and nothing else."""

import io
import re
import time
import zipfile
from pathlib import Path

import openpyxl
import pytest
from edits import add, id_of, links, move, remove, saved
from openpyxl.comments import Comment
from openpyxl.worksheet.table import Table

from raytaxo.errors import InputError
from raytaxo.formats import parse_taxonomy, read_taxonomy

FILES = Path(__file__).parent / "files"
SHEET = "xl/worksheets/sheet1.xml"
MENU = [["id", "name", "parent", "n"], [1, "hot", None, 5], [2, "tea", 1, 6], [3, "mate", 2, 7]]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:openpyxl")


def parts(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def cells(data, sheet=None, **options):
    book = openpyxl.load_workbook(io.BytesIO(data), **options)
    return list((book[sheet] if sheet else book.active).values)


def workbook(rows, prepare=None, swaps=(), **new_parts):
    """`swaps` put into the sheet's XML what openpyxl cannot write, such as a formula's result."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if prepare:
        prepare(book)
    book.save(file := io.BytesIO())
    contents = parts(file.getvalue()) | new_parts
    for pattern, text in swaps:
        contents[SHEET], found = re.subn(pattern.encode(), text.encode(), contents[SHEET])
        assert found
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return file.getvalue()


def cell_xml(place, xml, kind="n"):
    return rf'<c r="{place}".*?</c>', f'<c r="{place}" t="{kind}">{xml}</c>'


@pytest.mark.parametrize("name", sorted(path.name for path in FILES.glob("*.xlsx")))
def test_only_the_sheet_and_its_table_change(name):
    before, tree = (FILES / name).read_bytes(), read_taxonomy(FILES / name)
    assert saved(tree, "xlsx") == before
    add(tree, "Cider", "Drinks")
    move(tree, "Drinks", None)
    after = saved(tree, "xlsx")
    assert links(parse_taxonomy(after, name)) == links(tree)
    sheet = SHEET.replace("1", "2") if name == "two.xlsx" else SHEET
    old, new = parts(before), parts(after)
    assert list(old) == list(new)
    assert {part for part in old if old[part] != new[part]} <= {sheet, "xl/tables/table1.xml"}


@pytest.mark.parametrize("name", ["catalogue.xlsx", "formula-ids.xlsx"])
def test_results_stay_and_the_table_grows(name):
    before, tree = (FILES / name).read_bytes(), read_taxonomy(FILES / name)
    add(tree, "Cider", "Drinks")
    move(tree, "Tea", "Snacks")
    after = saved(tree, "xlsx")
    old, new = (re.findall(rb"<row .*?</row>", parts(data)[SHEET]) for data in (before, after))
    assert [n for n, row in enumerate(old, 1) if row != new[n - 1]] == [56]
    assert cells(after, data_only=True)[55][:3] == (155, "Tea", 157)
    assert cells(after)[60] == (160, "Cider", 153, None, None, None, None, "=E61*2")
    assert parts(after)["xl/tables/table1.xml"].count(b'ref="A1:H61"') == 2
    assert b'sqref="D2:D61"' in parts(after)[SHEET]


@pytest.mark.parametrize(
    ("name", "last_rows"),
    [
        ("levels.xlsx", [("Food", "Drinks", "Juice", 4), ("Food", "Nuts", None, None)]),
        ("textids.xlsx", [("5", "Tea", "4"), ("6", "Nuts", "1")]),
        ("total.xlsx", [("6", "Nuts", "1", None), (None,) * 4, ("Total", None, None, 15)]),
        ("pname.xlsx", [(5, "Nuts", 1, "Food", 2, "Food > Nuts")]),
    ],
)
def test_a_new_row_is_like_the_others(name, last_rows):
    tree = read_taxonomy(FILES / name)
    add(tree, "Nuts", "Food")
    assert cells(saved(tree, "xlsx"))[-len(last_rows) :] == last_rows


def test_levels_and_paths_follow_a_move():
    tree = read_taxonomy(FILES / "pname.xlsx")
    move(tree, "Fruit", "Drinks")
    assert cells(saved(tree, "xlsx"))[2:4] == [
        (2, "Fruit", 4, "Drinks", 3, "Food > Drinks > Fruit"),
        (3, "Apple", 2, "Fruit", 4, "Food > Drinks > Fruit > Apple"),
    ]


def test_a_total_moves_down_with_all_that_refers_to_it():
    def prepare(book):
        book.active.add_table(Table(displayName="Menu", ref="A1:D5", totalsRowCount=1))
        book.active["A5"].comment = Comment("Checked", "")
        book.create_sheet("Other").append(["=Sheet!D5*2", "=D5"])

    tree = parse_taxonomy(
        workbook([*MENU, ["Summe", None, None, "=SUM(D2:D4)"]], prepare), "a.xlsx"
    )
    add(tree, "chai", "tea")
    tree.concepts["chai"].synonyms = ["masala"]
    book = openpyxl.load_workbook(io.BytesIO(saved(tree, "xlsx")))
    assert list(book.active.values)[4:] == [
        (4, "chai", 2, None, "masala"),
        ("Summe", None, None, "=SUM(D2:D5)", None),
    ]
    table = book.active.tables["Menu"]
    assert (table.ref, table.column_names[-1]) == ("A1:E6", "synonyms")
    assert book.active["A6"].comment.text == "Checked"
    assert list(book["Other"].values) == [("=Sheet!D6*2", "=D5")]


def test_parents_given_by_formulas_stay_unless_they_must_change():
    swaps = [
        cell_xml("C3", '<f t="shared" ref="C3:C4" si="0">A2</f><v>1</v>'),
        cell_xml("C4", '<f t="shared" si="0"/><v>2</v>'),
    ]
    tree = parse_taxonomy(workbook(MENU, swaps=swaps), "a.xlsx")
    move(tree, "tea", None)
    data = saved(tree, "xlsx")
    assert [row[2] for row in cells(data)] == ["parent", None, None, "=A3"]
    assert links(parse_taxonomy(data, "a.xlsx")) == [("mate", "tea")]


def test_a_looked_up_name_keeps_its_formula_and_gets_its_new_result():
    rows = [["id", "name", "parent id", "parent name"], [1, "hot"], [2, "tea", 1, "hot"]]
    lookup = "<f>VLOOKUP(C4,$A$2:$B$4,2,0)</f><v>tea</v>"
    data = workbook([*rows, [3, "mate", 2, "tea"]], swaps=[cell_xml("D4", lookup, "str")])
    tree = parse_taxonomy(data, "a.xlsx")
    add(tree, "herbs", "hot")
    move(tree, "mate", "herbs")
    data = saved(tree, "xlsx")
    assert [row[3] for row in cells(data)[3:]] == [f"=VLOOKUP(C{n},$A$2:$B$5,2,0)" for n in (4, 5)]
    assert [row[3] for row in cells(data, data_only=True)[3:]] == ["herbs", "hot"]


def test_an_id_that_counted_on_from_a_removed_row_is_fixed():
    tree = read_taxonomy(FILES / "formula-ids.xlsx")
    remove(tree, "Laptops")
    assert [row[0] for row in cells(saved(tree, "xlsx"))[2:6]] == ["=A2+1", None, 104, "=A5+1"]


def test_a_formula_with_no_result_is_not_taken_for_an_empty_cell():
    with pytest.raises(InputError, match="C5 has no stored result"):
        parse_taxonomy(workbook([*MENU, [4, "chai", "=A3"]]), "a.xlsx")


def test_rows_of_an_outline_move_whole():
    rows = [["level", "name", "n", "twice"]]
    names = [(0, "hot"), (1, "tea"), (2, "mate"), (1, "cocoa")]
    rows += [[depth, name, n, f"=C{n}*2"] for n, (depth, name) in enumerate(names, 2)]
    tree = parse_taxonomy(workbook(rows), "a.xlsx")
    move(tree, "mate", "cocoa")
    assert cells(saved(tree, "xlsx"))[3:] == [(1, "cocoa", 5, "=C4*2"), (2, "mate", 4, "=C5*2")]


def test_a_merged_cell_speaks_for_its_rows_until_one_leaves():
    rows = [["parent", "child"], ["hot", "tea"], [None, "cocoa"], [None, "mate"], ["tea", "chai"]]
    tree = parse_taxonomy(workbook(rows, lambda book: book.active.merge_cells("A2:A4")), "a.xlsx")
    assert tree.parents()["mate"] == ["hot"]
    move(tree, "cocoa", "tea")
    assert [row[0] for row in cells(saved(tree, "xlsx"))[1:4]] == ["hot", "tea", "hot"]


def test_huge_merged_ranges_and_dimensions_cost_only_their_cells():
    merged = '<mergeCells><mergeCell ref="A5:XFD1048575"/></mergeCells>'
    last = '<row r="1048576"><c r="XFD1048576" s="0"/></row>'
    swaps = [("</sheetData>", f"{last}</sheetData>{merged}"), ('"A1:D4"', '"A1:XFD1048576"')]
    data, start = workbook(MENU, swaps=swaps), time.process_time()
    tree = parse_taxonomy(data, "a.xlsx")
    add(tree, "chai", "tea")
    assert id_of(parse_taxonomy(saved(tree, "xlsx"), "a.xlsx"), "chai") == "4"
    assert time.process_time() - start < 1


def test_the_active_sheet_is_read_unless_another_is_chosen():
    assert len(read_taxonomy(FILES / "two.xlsx")) == 5
    assert len(read_taxonomy(FILES / "two.xlsx", sheet="1")) == 3
    with pytest.raises(InputError, match="one of: '2025 archive', 'Current'"):
        read_taxonomy(FILES / "two.xlsx", sheet="Old")


def test_json_from_the_first_release_is_saved_to_the_sheet_that_it_was_read_from():
    tree = read_taxonomy(FILES / "two.xlsx", sheet="2025 archive")
    del tree.metadata["original_file"]["sheet"]
    assert saved(tree, "xlsx") == (FILES / "two.xlsx").read_bytes()
