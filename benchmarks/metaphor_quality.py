"""How often each system's sentences are judged grammatical and metaphorical, blind.

`pairs` prints the pairs to write for, `sheet` shuffles outputs with controls, and `score` reads the
answers of a judge who had only the sheet and judging_rubric.md.
"""

import csv
import random
import re
import shutil
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import click
from scipy.stats import binomtest
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parent.parent))

from generation import text
from generation.wordnet import load_verb_table

SEED, HELD_OUT = 2019, 50
RUBRIC = Path(__file__).with_name("judging_rubric.md")
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


class Pair(NamedTuple):
    verb: str
    fit: str
    lemma: str
    gold: str


def read_rows(path: Path, **dialect: object) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def write_rows(path: Path, rows: list[tuple]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def mohammad(folder: Path, name: str) -> list[dict[str, str]]:
    return read_rows(folder / name, delimiter="\t", quoting=csv.QUOTE_NONE)


def marked(sentence: str) -> str:
    found = re.search("<b>(.*?)</b>", sentence)
    return found[1].strip(" .,!?").lower() if found else ""


def literal_uses(folder: Path) -> dict[str, str]:
    """For each verb, the sentence that most people called literal."""
    rows = mohammad(folder, "Data-metaphoric-or-literal.txt")
    literal = [row for row in rows if row["class"] == "literal"]
    literal.sort(key=lambda row: float(row["confidence"]))
    return {row["term"]: row["sentence"] for row in literal}


def split_pool(folder: Path) -> tuple[list[Pair], list[Pair]]:
    """The held-out pairs, of distinct verbs, and the pairs of all other verbs."""
    table, literal, by_lemma = load_verb_table(), literal_uses(folder), defaultdict(list)
    for row in mohammad(folder, "Data-Table2-which-is-more-emotional.txt"):
        figurative, plain = "12" if row["classt1"] == "metaphoric" else "21"
        gold, lemma = row[f"sentencet{figurative}"], row[f"term{figurative}"]
        verb, fit = marked(gold), marked(row[f"sentencet{plain}"])
        known = lemma in literal and lemma in table.lemmas(verb) and table.lemmas(fit)
        if known and fit not in table.own_forms(verb):
            by_lemma[lemma].append(Pair(verb, fit, lemma, gold))
    chance = random.Random(SEED)
    drawn = chance.sample(sorted(by_lemma), HELD_OUT)
    rest = [pair for lemma in sorted(set(by_lemma) - set(drawn)) for pair in by_lemma[lemma]]
    return [chance.choice(by_lemma[lemma]) for lemma in drawn], rest


def evened(sentence: str) -> str:
    """One form for all, so that case and spacing do not tell who wrote it."""
    return text.detokenise(text.normalise(text.tokenise(re.sub("</?b>", "", sentence))))


def topping_up(
    entries: list[tuple[str, str, str]], spare: list[dict[str, str]], wanted: set[str]
) -> list[tuple[str, str, str]]:
    """Brings each system to 50 verbs: the wanted ones first, then random others."""
    served, added = defaultdict(set), []
    for system, verb, _ in entries:
        served[system].add(verb)
    shuffled = random.Random(SEED).sample(spare, len(spare))
    for row in sorted(shuffled, key=lambda row: row["verb"] not in wanted):
        verbs = served[row["system"]]
        if len(verbs) < HELD_OUT and row["verb"] not in verbs:
            verbs.add(row["verb"])
            added.append((row["system"], row["verb"], row["text"]))
    return added


def share(count: int, total: int) -> str:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count / total:.0%} ({low:.0%} to {high:.0%})"


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("data", type=FOLDER)
@click.option("--tuning", is_flag=True, help="The pairs that are not held out.")
@click.option("--no-fit", is_flag=True, help="The verbs alone.")
def pairs(data: Path, tuning: bool, no_fit: bool) -> None:
    """Print pairs from the Mohammad files in DATA, for `generate`."""
    rows = [(pair.verb, "" if no_fit else pair.fit) for pair in split_pool(data)[tuning]]
    csv.writer(sys.stdout).writerows([("verb", "fit"), *rows])


@main.command()
@click.argument("data", type=FOLDER)
@click.argument("outputs", nargs=-1, required=True)
@click.option("--sheet", "sheet_folder", type=FOLDER, required=True, help="For the judge.")
@click.option("--key", "key_folder", type=FOLDER, required=True, help="Not for the judge.")
@click.option("--top-up", type=FILE, help="A run's sentences, for systems that served few pairs.")
def sheet(
    data: Path, outputs: tuple[str, ...], sheet_folder: Path, key_folder: Path, top_up: Path | None
) -> None:
    """Shuffle OUTPUTS of `generate` with controls. FILE=NOTE adds NOTE to its systems' names."""
    held_out, literal = split_pool(data)[0], literal_uses(data)
    entries = [("Gold metaphor", pair.verb, pair.gold) for pair in held_out]
    entries += [("Literal control", marked(literal[p.lemma]), literal[p.lemma]) for p in held_out]
    for path, _, note in (output.partition("=") for output in outputs):
        rows = read_rows(Path(path))
        entries += [(f"{row['system']}{note}", row["verb"], row["text"]) for row in rows]
    if top_up:
        entries += topping_up(entries, read_rows(top_up), {pair.verb for pair in held_out})
    shown = sorted({(verb, evened(sentence)) for _, verb, sentence in entries})
    random.Random(SEED).shuffle(shown)
    ids = {row: number for number, row in enumerate(shown, 1)}
    rows = [(number, *row) for row, number in ids.items()]
    write_rows(sheet_folder / "sheet.csv", [("id", "verb", "sentence"), *rows])
    shutil.copy(RUBRIC, sheet_folder / "rubric.md")
    key = [(ids[verb, evened(sentence)], system) for system, verb, sentence in entries]
    write_rows(key_folder / "key.csv", [("id", "system"), *key])


@main.command()
@click.argument("key", type=FILE)
@click.argument("answers", type=FILE)
@click.option("--labelled-by", default="model", show_default=True)
def score(key: Path, answers: Path, labelled_by: str) -> None:
    """Print each system's shares, with 95% Wilson intervals."""
    answered = {row["id"].strip(): row for row in read_rows(answers)}
    verdicts = defaultdict(list)
    for row in read_rows(key):
        answer = answered.get(row["id"], {})
        said = [
            (answer.get(name) or "").strip().lower() for name in ("grammatical", "metaphorical")
        ]
        if not set(said) <= {"yes", "no"}:
            raise click.ClickException(f"The id {row['id']} needs two answers, each yes or no.")
        verdicts[row["system"]].append([word == "yes" for word in said])
    table = []
    for system, rows in verdicts.items():
        counts = [*map(sum, zip(*rows, strict=True)), sum(map(all, rows))]
        table.append([system, len(rows), *(share(count, len(rows)) for count in counts)])
    heads = ["System", "Sentences", "Grammatical", "Metaphorical", "Both"]
    click.echo(tabulate(table, heads, "github"))
    click.echo(f"\nAll shares are {labelled_by}-labelled, with 95% Wilson intervals.")


if __name__ == "__main__":
    main()
