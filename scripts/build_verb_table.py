"""Build generation/wordnet_verbs.json.gz from WordNet 3.0 (Debian's wordnet-base)."""

import argparse
import gzip
import json
import re
from pathlib import Path

import lemminflect
from spacy.lang.en.stop_words import STOP_WORDS

PACKAGE = Path(__file__).parent.parent / "generation"
TAGS = ("VB", "VBD", "VBN", "VBG", "VBZ")


def entries(path: Path) -> list[str]:
    return [line for line in path.read_text().splitlines() if not line.startswith(" ")]


def read_synsets(folder: Path) -> dict[str, dict]:
    """By offset. The format is that of the wndb(5WN) manual page."""
    synsets = {}
    for line in entries(folder / "data.verb"):
        data, _, gloss = line.partition("|")
        offset, _, _, word_count, *fields = data.split()
        words = [word.lower() for word in fields[: 2 * int(word_count, 16) : 2]]
        synsets[offset] = {
            "synonyms": [word for word in words if word.isalpha()],
            "hypernyms": re.findall(r" @ (\d{8}) v ", data),
            "frames": sorted(
                {int(frame) for frame in re.findall(r" \+ (\d\d) [0-9a-f]{2}\b", data)}
            ),
            "signature": sorted(set(re.findall("[a-z]{3,}", gloss.lower())) - STOP_WORDS),
        }
    for synset in synsets.values():
        synset["hypernyms"] = [
            w for above in synset["hypernyms"] for w in synsets[above]["synonyms"]
        ]
    return synsets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("/usr/share/wordnet"))
    folder = parser.parse_args().folder
    synsets = read_synsets(folder)
    position = {offset: at for at, offset in enumerate(synsets)}
    verbs = {}
    for lemma, _, sense_count, *fields in map(str.split, entries(folder / "index.verb")):
        if lemma.isalpha():
            verbs[lemma] = {
                "senses": [position[offset] for offset in fields[-int(sense_count) :]],
                "forms": {tag: lemminflect.getInflection(lemma, tag) for tag in TAGS},
            }
    table = json.dumps({"synsets": list(synsets.values()), "verbs": verbs}, separators=(",", ":"))
    (PACKAGE / "wordnet_verbs.json.gz").write_bytes(gzip.compress(table.encode(), mtime=0))
    notice = [line for line in (folder / "data.verb").read_text().splitlines() if line[0] == " "]
    (PACKAGE / "WORDNET_LICENSE").write_text(
        "".join(f"{re.sub(r'^ +[0-9]+', '', line).strip()}\n" for line in notice)
    )


if __name__ == "__main__":
    main()
