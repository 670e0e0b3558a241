"""The sheet and the scores of benchmarks/metaphor_quality.py."""

import csv

from click.testing import CliRunner

from benchmarks.metaphor_quality import main, split_pool, topping_up


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_sheet_hides_systems_and_the_key_brings_them_back(real_data, tmp_path):
    data, outputs, answers = real_data / "verbs", tmp_path / "out.csv", tmp_path / "answers.csv"
    held_out, tuning = split_pool(data)
    assert len({pair.lemma for pair in held_out} - {pair.lemma for pair in tuning}) == 50
    outputs.write_text(
        "system,text,verb\nA,Grief zorped him.,zorped\nB,grief zorped him .,zorped\n"
    )
    folders = ["--sheet", str(tmp_path / "sheet"), "--key", str(tmp_path / "key")]
    CliRunner().invoke(main, ["sheet", str(data), f"{outputs}=, new", *folders])
    sheet, key = rows_of(tmp_path / "sheet/sheet.csv"), tmp_path / "key/key.csv"
    assert list(sheet[0]) == ["id", "verb", "sentence"]
    [shared] = [row["id"] for row in sheet if row["verb"] == "zorped"]
    assert {row["system"] for row in rows_of(key) if row["id"] == shared} == {"A, new", "B, new"}

    gold = [row["id"] for row in rows_of(key) if row["system"] == "Gold metaphor"]
    lines = [f"{row['id']},Yes,{'yes' if row['id'] in gold[:40] else 'no'}" for row in sheet]
    answers.write_text("\n".join(["id,grammatical,metaphorical", *lines]))
    table = CliRunner().invoke(main, ["score", str(key), str(answers)]).output.splitlines()
    # Wilson's interval for 40 of 50 is (0.8384 ± 0.1173) / 1.0768.
    assert table[2].startswith("| Gold metaphor") and "80% (67% to 89%)" in table[2]
    answers.write_text("\n".join(["id,grammatical,metaphorical", *lines[1:]]))
    assert "id 1 needs" in CliRunner().invoke(main, ["score", str(key), str(answers)]).output


def test_a_system_is_topped_up_to_50_verbs_with_the_wanted_ones_first():
    spare = [{"system": "A", "verb": f"v{number}", "text": "t"} for number in range(99)]
    added = [verb for _, verb, _ in topping_up([("A", "v0", "t")], spare, {"v0", "v77"})]
    assert (added[0], len(set(added)), "v0" in added) == ("v77", 49, False)
