import json

from tests.experiments.knowledge.metaphors import MANUAL, TEST, TRAINING, json_lines
from tests.installs import wait_for


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_learn_map_export_and_import(install, tmp_path):
    files = {"train.jsonl": json_lines(TRAINING), "test.jsonl": json_lines(TEST), "kb.txt": MANUAL}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    install.run("kb", "learn", "a", tmp_path / "train.jsonl", "--learner", "paper")
    assert "kb.txt, line 2" in install.run("kb", "import", "a", tmp_path / "kb.txt").stderr
    install.run("kb", "export", "a", "-o", tmp_path / "all.txt")
    install.run("kb", "import", "b", tmp_path / "all.txt")
    mapped = lines_of(install.run("kb", "map", "b", tmp_path / "test.jsonl"))
    assert [each["source"] for each in mapped] == ["ABYSS", "ABYSS", "WAR", "DISEASE", None]
    assert mapped[-1] == {
        "id": "m4",
        "source": None,
        "target": None,
        "confidence": 0,
        "explanation": "No axiom leads to a source concept.",
        "roles": [],
    }
    assert (
        "66.7% (20.8 to 93.9)" in install.run("kb", "evaluate", "a", tmp_path / "test.jsonl").stdout
    )
    assert "neither a file" in install.run("kb", "map", "a", "missing", fails=True).stderr


def test_abduce_prints_a_line_an_observation(install, tmp_path):
    (tmp_path / "kb").write_text("(B (=> (a x :0.5) (p x))) (B (=> (b x :0.5) (a x)))")
    (tmp_path / "obs").write_text("(O (name one) (^ (p x1)))\n(O (q x1 :2))")
    done = install.run("kb", "abduce", tmp_path / "kb", tmp_path / "obs", "--depth", "1")
    assert lines_of(done) == [
        {"name": "one", "cost": 0.502, "hypothesis": "p(x1) ^ a(x1)", "optimal": True},
        {"name": "2", "cost": 2.001, "hypothesis": "q(x1)", "optimal": True},
    ]


def test_a_worker_learns_from_real_data_at_the_papers_level(install, real_data, spacy_model):
    install.env["METAEVAL_SPACY_MODEL"] = str(spacy_model)
    install.run("annotations", "import", "train", real_data / "mapping/en-train.jsonl")
    install.serve()
    api = install.api()
    sets = [each["id"] for each in api.get("annotation-sets/").json()["results"]]
    job = api.post("knowledge-bases/learn/", json={"name": "a", "sets": sets, "learner": "paper"})
    wait_for(lambda: api.get(job.headers["Location"]).json()["finished_at"], 300)
    done = install.run(
        "kb", "evaluate", "a", real_data / "mapping/en-dev.jsonl", "--format", "json"
    )
    row = json.loads(done.stdout)["rows"][0]
    floors = {
        "source": {"precision": 0.85, "recall": 0.56},
        "target": {"precision": 0.98, "recall": 0.62},
    }
    assert row["items"] == 788
    assert all(row[side][of]["value"] >= floors[side][of] for side in floors for of in floors[side])
