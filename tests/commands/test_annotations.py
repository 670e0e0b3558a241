import json
import re

from tests.annotators import TEXT, metaphor
from tests.installs import PASSWORD


def test_a_set_is_annotated_settled_and_exported_from_the_command_line(install):
    def run(*arguments, **options):
        return install.run("annotations", *arguments, **options)

    sentences, answer = install.folder / "sentences.txt", install.folder / "answer.json"
    sentences.write_text(TEXT)
    assert "added: 1 (1 en)" in run("import", "s", sentences).stderr
    run("concept", "source", "deep pit", "--add")
    assert "/welcome/" in install.run("account", "invite", "ann").stdout
    install.run("account", "password", "bo", "--password", PASSWORD, "--annotator")
    for name, source in (("ann", "deep pit"), ("bo", "war")):
        assert json.loads(run("next", "s", "--as", name).stdout)["text"] == TEXT
        answer.write_text(json.dumps({"metaphors": [metaphor(sources=[source])]}))
        run("answer", "s", "1", answer, "--as", name)
    assert "1 disputed" in run("export", "s").stderr
    assert len(json.loads(run("disputes", "s").stdout)["answers"]) == 2
    assert re.search(r"Source spans.* F1 +1.00", run("agreement", "s").stdout)
    install.run("account", "role", "bo", "researcher")
    assert re.search(r"ann +annotator\nbo +researcher", install.run("account", "list").stdout)
    run("settle", "s", "1", "--take", "ann", "--as", "bo")
    run("set", "s", "--rename", "t", "--pause")
    assert json.loads(run("export", "t").stdout)["source_concepts"] == ["DEEP_PIT"]
    assert "confirm with its name" in run("delete", "t", fails=True).stderr
