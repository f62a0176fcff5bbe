import csv
import io

import pytest

from han_viz.limits import MAX_CHARACTERS


def test_rows_keep_their_order_and_cells_and_an_unreadable_one_its_place(cli, tmp_path, bundled):
    texts = ["A lovely film.", "", "=1+1", "x" * (MAX_CHARACTERS + 1), "Dull,\nand 지루해", "NA"]
    with (tmp_path / "in.csv").open("w", newline="", encoding="cp949") as stream:
        rows = [["id", "Text", "prediction"], *([f"00{i}", t, -1] for i, t in enumerate(texts))]
        csv.writer(stream, delimiter=";").writerows(rows)
    said = cli("predict", "in.csv", "--model", "han-en", "-o", "out.csv").err
    assert "on lines 3, 5." in said
    data = (tmp_path / "out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    header, *found = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert header == [
        *("id", "Text", "prediction (input)"),
        *("prediction", "probability_negative", "probability_positive"),
    ]
    texts[2] = "'=1+1"
    assert [row[:3] for row in found] == [[f"00{i}", text, "-1"] for i, text in enumerate(texts)]
    assert [index for index, row in enumerate(found) if row[3:] == ["", "", ""]] == [1, 3]
    seen = bundled("han-en").explain(texts[4])
    assert found[4][3] == seen.label
    assert [*map(float, found[4][4:])] == pytest.approx([*seen.probabilities.values()], abs=1e-5)


def test_lines_go_to_standard_output_and_the_input_is_never_overwritten(cli, tmp_path):
    (tmp_path / "in.txt").write_text("A lovely film.\nA dull, boring one.\n")
    rows = [*csv.reader(cli("predict", "in.txt", "--model", "han-en").out.splitlines())]
    assert [row[1] for row in rows] == ["prediction", "positive", "negative"]
    flags = "--model", "han-en", "-o", "in.txt"
    assert "one of the inputs" in cli("predict", "in.txt", *flags, status=2).err
