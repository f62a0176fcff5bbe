import csv
import datetime
import io
import json
import pickle

import openpyxl
import pandas as pd
import pytest
import torch
from plotly.graph_objects import Figure

import han_viz
from han_viz.data import streaming
from han_viz.data.agreement import compare_models
from han_viz.data.table import Table
from han_viz.limits import MAX_CHARACTERS
from han_viz.render.score_charts import report_figure


def test_rows_keep_their_order_and_cells_and_an_unreadable_one_its_place(cli, tmp_path, bundled):
    texts = ["A lovely film.", "", "=1+1", "x" * (MAX_CHARACTERS + 1), "Dull,\nand 지루해", "NA"]
    with (tmp_path / "in.csv").open("w", newline="", encoding="utf-16") as stream:
        rows = [["id", "Text", "prediction"], *([f"00{i}", t, -1] for i, t in enumerate(texts))]
        csv.writer(stream, delimiter=";").writerows(rows)
    said = cli("predict", "in.csv", "--model", "han-en", "-o", "out.csv").err
    assert "No prediction for rows 3, 5:" in said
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


FRAME = pd.DataFrame(
    {
        "review": [
            "A superb film.",
            "An <b>awful</b> film.",
            None,
            "Awful, and dull.",
            "A film.",
            "Fine.",
        ],
        "stars": [5, 4, 1, 1, 3, None],
    },
    index=[*"abcdaf"],
)


def test_a_workbook_comes_back_as_it_was_shown(cli, tmp_path):
    book = openpyxl.Workbook()
    given = [1200, datetime.datetime(2026, 3, 1), -0.15, "A lovely film."]
    forms = ["000000", "d mmm yy", "0%", "General"]
    book.active.append(["Order", "Date", "Discount", "Message"])
    for column, (value, form) in enumerate(zip(given, forms, strict=True), 1):
        book.active.cell(2, column, value).number_format = form
    book.save(tmp_path / "in.xlsx")
    assert "001200,2026-03-01,-15%,A lovely" in cli("predict", "in.xlsx", "--model", "han-en").out
    cli("predict", "in.xlsx", "--model", "han-en", "-o", "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2][:4]
    assert [(cell.value, cell.number_format) for cell in cells] == [*zip(given, forms, strict=True)]


def test_predict_keeps_a_frames_index_types_and_missing_texts(bundled, tmp_path):
    model = bundled("han-en")
    found = han_viz.predict(FRAME, model)
    pd.testing.assert_frame_equal(found[["review", "stars"]], FRAME)
    assert [*found.columns[2:]] == ["prediction", "probability_negative", "probability_positive"]
    assert found.loc["c"].isna().tolist() == [True, False, True, True, True]
    (alone,) = model.predict([FRAME.review["d"]])
    assert [*found.loc["d"]][2:] == ["negative", *map(pytest.approx, alone.values())]
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    from_file = han_viz.predict(tmp_path / "a.csv", model)
    pd.testing.assert_frame_equal(from_file.iloc[:, 2:], found.iloc[:, 2:].reset_index(drop=True))
    assert han_viz.predict(found, model).columns[2] == "prediction (input)"
    with pytest.raises(han_viz.HanVizError, match="is a list"):
        han_viz.predict(["A film."], model)


def test_a_report_has_what_the_page_has(bundled):
    report = han_viz.evaluate(FRAME, bundled("han-en"))
    assert (report.count, report.accuracy, report.left_out) == (4, 0.5, {"3": 1})
    assert (report.unread_lines, report.unlabelled_lines) == ((3,), (6,))
    assert report.confusion().to_numpy().tolist() == [[1, 0], [1, 1]]
    assert [*report.scores().loc["positive"]] == [2, 1, 0.5, pytest.approx(2 / 3)]
    assert report.errors().label.to_dict() == {"b": "positive", "c": "negative"}
    for kind in ("attention", "contribution", "errors"):
        assert [*report.words(kind).iloc[0]][:2] == ["negative", "awful"]
    drawn = report._repr_html_()
    assert "An &lt;b&gt;awful" in drawn
    assert "50.0%" in drawn
    assert Figure(report_figure(report, "confusion")).data[0].text == (["1", "0"], ["1", "1"])
    assert Figure(report_figure(report, "distribution")).data[0].x == (2, 1)
    assert sum(Figure(report_figure(report, "calibration")).data[0].customdata) == 3
    copy = pickle.loads(pickle.dumps(report))
    assert (copy, copy.to_json()) == (report, report.to_json())


def test_evaluate_reads_a_sorted_file_once_and_takes_1_for_one_star(cli, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text(
        "text,label\n" + "Awful.,1\n" * 250 + "Superb.,5\nAwful.,4\nSo.,3\n"
    )
    passes, records = [], Table.records
    monkeypatch.setattr(Table, "records", lambda table: (passes.append(1), records(table))[1])
    command = "evaluate", "a.csv", "--model", "han-en"
    printed = cli(*command, "--json")
    assert (len(passes), json.loads(printed.out)["confusion"]["negative"]["negative"]) == (1, 250)
    assert "1 = negative, 4 = positive, 5 = positive" in printed.err
    assert "1 row is left out of the score" in printed.err
    assert (
        cli(*command, "--table", "errors").out.splitlines()[1].startswith("253,Awful.,positive,neg")
    )
    assert "on 251 texts: accuracy 100.00%" in cli(*command, "--label-map", "4=").out
    assert "knows only" in cli(*command, "--label-map", "4=nice", status=2).err
    monkeypatch.setattr("han_viz.data.evaluation.probabilities", None)
    (tmp_path / "a.csv").write_text("text,label\nSo.,x\nSo.,y\n")
    assert "has the labels x, y, but" in cli(*command, status=2).err


def test_batches_that_run_side_by_side_keep_their_order_and_read_little_ahead(bundled, monkeypatch):
    monkeypatch.setattr(streaming, "_TEXTS_AT_ONCE", 2)
    model, threads = bundled("han-en"), torch.get_num_threads()
    texts = ["", "", *(f"A {'very ' * n}{'dull' if n % 3 else 'fine'} film." for n in range(19))]
    torch.set_num_threads(2)
    try:
        found = streaming.probabilities(model, remaining := iter([*texts, *[""] * 20]))
        first = [next(found) for _ in texts]
        assert len([*remaining]) > 10
        assert ({*found}, torch.get_num_threads()) == ({None}, 2)
    finally:
        torch.set_num_threads(threads)
    assert first == [None, None, *(pytest.approx(p, abs=1e-5) for p in model.predict(texts[2:]))]


def test_two_models_are_compared_over_a_table(bundled, cli, tmp_path):
    han, sase = bundled("han-en"), bundled("sase-en")
    found, texts = compare_models(FRAME, han, sase), FRAME.review.dropna()
    pairs = [han_viz.compare(han.explain(text), sase.explain(text)) for text in texts]
    assert (found.count, found.pictured, found.unread_lines) == (5, 5, (3,))
    assert found.same_verdict == sum(pair.same_label for pair in pairs) / 5
    assert found.jensen_shannon == pytest.approx(sum(pair.jensen_shannon for pair in pairs) / 5)
    gaps = [
        abs(p.first.probabilities["positive"] - p.second.probabilities["positive"]) for p in pairs
    ]
    assert [*found.to_frame().verdict_gap] == pytest.approx(sorted(gaps)[::-1], abs=1e-5)
    assert "&lt;b&gt;awful" in found._repr_html_()
    FRAME.to_csv(tmp_path / "a.csv")
    printed = cli("evaluate", "a.csv", "--model", "han-en", "--against", "han-en", "--limit", 2)
    assert "same verdict on 100.0%. Their attention on 2: rank correlation 1.00" in printed.out
