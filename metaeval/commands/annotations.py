"""Annotation sets, their queue and the inventory. None needs a server or a worker."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from metaeval.commands.files import EXISTING_FILE, destination, encoding_option, output_option
from metaeval.commands.startup import start_django
from metaeval.errors import InputError

if TYPE_CHECKING:
    from metaeval.corpora.models import AnnotationSet

SIDE = click.Choice(["source", "target"], case_sensitive=False)
per_sentence_option = click.option(
    "--annotators-per-sentence", type=click.IntRange(1, 20), help="2 for a new set."
)
account_option = click.option("--as", "username", required=True, help="The account that does it.")


@click.group()
def annotations() -> None:
    """Import, annotate, settle and export metaphors."""


@annotations.command("import")
@click.argument("name")
@click.argument("files", nargs=-1, type=EXISTING_FILE)
@click.option("--lang", default="", help="For sentences that name none and are not English.")
@encoding_option
@click.option("--text-only", is_flag=True, help="Leave the labels out, to annotate afresh.")
@click.option("--corpus", help="Take an imported corpus's sentences, in place of FILES.")
@click.option("--containing", default="", help="Words that the corpus's sentences must hold.")
@click.option("--sample", type=click.IntRange(1), help="Draw this many of them at random.")
@per_sentence_option
def import_files(
    name: str,
    files: tuple[Path, ...],
    lang: str,
    encoding: str,
    text_only: bool,
    corpus: str | None,
    containing: str,
    sample: int | None,
    annotators_per_sentence: int | None,
) -> None:
    """Add FILES to the set NAME, which is created if need be.

    Annotations are JSON Lines, LCC XML or Label Studio JSON. Sentences to annotate are a .txt file
    with one a line, or a table with a column `text`.
    """
    if bool(files) == bool(corpus) or (files and (containing or sample)):
        raise click.UsageError("Give FILES, or --corpus with its --containing and --sample.")
    start_django()
    from metaeval.corpora.annotation.importing import add_sentences
    from metaeval.corpora.annotation.reading import corpus_records, file_records
    from metaeval.corpora.annotation.sets import update_set
    from metaeval.corpora.models import AnnotationSet, complete_corpora

    left_out: Counter[str] = Counter()
    if files:
        records = file_records(files, left_out, lang, encoding, text_only)
    elif source := complete_corpora().filter(name=corpus).first():
        records = corpus_records(source, left_out, lang, containing, sample)
    else:
        raise InputError(f"There is no corpus named '{corpus}'. `corpus import` makes one.")
    found = AnnotationSet.objects.filter(name=name.strip()).first() or AnnotationSet(name=name)
    click.echo(add_sentences(found, records, left_out).summary, err=True)
    if annotators_per_sentence:
        update_set(find_set(name), annotators_per_sentence=annotators_per_sentence)


@annotations.command("list")
def list_sets() -> None:
    """Show how many sentences of each set are in each state."""
    start_django()
    from metaeval.corpora.annotation.gold import complete_sets
    from metaeval.corpora.annotation.sets import state_counts
    from metaeval.corpora.models import PassageState

    sets = list(complete_sets())
    counts = state_counts(sets)
    _table(("Set", *PassageState.labels), [(one.name, *counts[one.pk].values()) for one in sets])


@annotations.command("set")
@click.argument("name")
@per_sentence_option
@click.option("--annotator", "usernames", multiple=True, help="Only these get it. Repeatable.")
@click.option("--everybody", is_flag=True, help="Every account gets it.")
@click.option("--instructions")
@click.option("--suggest-from", "knowledge_base", help="A knowledge base, or '' for none.")
@click.option("--open/--pause", "is_open", default=None)
@click.option("--rename")
def change(name: str, usernames: tuple[str, ...], everybody: bool, **given: Any) -> None:
    """Change the settings of the set NAME."""
    found = find_set(name)
    from metaeval.accounts.roles import find_account
    from metaeval.corpora.annotation.sets import update_set

    given["name"] = given.pop("rename")
    if usernames or everybody:
        given["annotators"] = [find_account(one) for one in usernames]
    update_set(found, **{key: value for key, value in given.items() if value is not None})
    click.echo("The settings are saved.", err=True)


@annotations.command()
@click.argument("name")
@click.option("--all", "everything", is_flag=True, help="Each annotator's answers, not the gold.")
@click.option(
    "--format", "kind", type=click.Choice(["jsonl", "csv"]), help="jsonl, but for -o *.csv."
)
@output_option
def export(name: str, everything: bool, kind: str | None, output: Path | None) -> None:
    """Write the annotations that count: imported, agreed or settled."""
    found = find_set(name)
    from metaeval.corpora.annotation.exporting import export_lines
    from metaeval.corpora.annotation.sets import state_counts
    from metaeval.formats.spreadsheets import EXCEL_ENCODING

    kind = kind or ("csv" if output and output.suffix.lower() == ".csv" else "jsonl")
    with destination(output, EXCEL_ENCODING if kind == "csv" else "utf-8") as file:
        file.writelines(export_lines(found, "all" if everything else "gold", kind))
    counts = state_counts([found])[found.pk]
    if not everything and (counts["waiting"] or counts["disputed"]):
        left_out = "Sentences left out: {waiting:,} waiting, {disputed:,} disputed. --all has them."
        click.echo(left_out.format(**counts), err=True)


@annotations.command()
@click.argument("name")
@click.option("--format", "kind", type=click.Choice(["table", "json"]), default="table")
def agreement(name: str, kind: str) -> None:
    """Show how far the annotators agree on spans and concepts."""
    found = find_set(name)
    from metaeval.corpora.annotation.agreement import agreement_of

    result = agreement_of(found)
    if kind == "json":
        return _json_line(asdict(result))
    rows = [
        (one.title, one.statistic, one.shown, f"{one.count:,} {one.unit}s")
        for one in result.measures.values()
    ]
    _table(("Measure", "Statistic", "Value", "Over"), rows)
    click.echo()
    pairs = [(two.a, two.b, two.sentences, two.identical) for two in result.pairs]
    return _table(("Annotator", "With", "Sentences", "Identical"), pairs)


@annotations.command()
@click.argument("name")
def disputes(name: str) -> None:
    """Print a JSON line for each sentence in dispute, with its answers."""
    found = find_set(name)
    from django.core.paginator import Paginator

    from metaeval.corpora.annotation.serializers import passages_with_answers
    from metaeval.corpora.annotation.sets import find_passages

    for page in Paginator(find_passages(found, "disputed"), 500):
        for passage in passages_with_answers(list(page)):
            _json_line(passage)


@annotations.command("next")
@click.argument("name")
@account_option
def take_next(name: str, username: str) -> None:
    """Print an annotator's next sentence as JSON, or nothing if none is free."""
    found = find_set(name)
    from metaeval.accounts.roles import find_account
    from metaeval.corpora.annotation.queueing import claim_next, sets_of
    from metaeval.corpora.annotation.serializers import task_of

    user = find_account(username)
    if found not in sets_of(user):
        raise InputError(f"{username} is not among the annotators of '{found}'.")
    if claim := claim_next(found.pk, user):
        _json_line(task_of(claim))


@annotations.command("answer")
@click.argument("name")
@click.argument("number", type=int)
@click.argument("answer", type=click.File("rb"), default="-")
@account_option
def give_answer(name: str, number: int, answer: IO[bytes], username: str) -> None:
    """Save an annotator's ANSWER to sentence NUMBER: JSON as the API takes it."""
    found = find_set(name)
    from metaeval.accounts.roles import find_account
    from metaeval.corpora.annotation.answers import save_answer
    from metaeval.corpora.annotation.queueing import claim_on

    claim = claim_on(find_account(username).pk, found.pk, number).first()
    if claim is None:
        raise InputError(f"{username} was not given sentence {number}. `next` gives one.")
    _json_line({"version": save_answer(claim, **_read_answer(answer))})


@annotations.command("settle")
@click.argument("name")
@click.argument("number", type=int)
@click.argument("answer", type=click.File("rb"), default="-")
@click.option("--take", metavar="ANNOTATOR", help="Their answer, in place of ANSWER.")
@account_option
def settle_dispute(
    name: str, number: int, answer: IO[bytes], take: str | None, username: str
) -> None:
    """Decide what counts for sentence NUMBER. ANSWER is JSON as the API takes it."""
    found = find_set(name)
    from metaeval.accounts.roles import find_account
    from metaeval.corpora.annotation.answers import settle, settle_with

    user, passage = find_account(username), found.passages.filter(number=number).first()
    if passage is None:
        raise InputError(f"'{found}' has no sentence {number}.")
    if take is None:
        _json_line({"version": settle(passage, user, **_read_answer(answer))})
    else:
        _json_line({"version": settle_with(passage, user, take)})


@annotations.command()
@click.argument("name")
@click.option("--confirm", default="", help="NAME again, if it holds annotators' answers.")
def delete(name: str, confirm: str) -> None:
    """Delete the set NAME."""
    found = find_set(name)
    from metaeval.corpora.annotation.sets import delete_set

    delete_set(found, confirm)
    click.echo(f"Deleted {found}.", err=True)


@annotations.command("concepts")
def list_concepts() -> None:
    """Show the inventory."""
    start_django()
    from metaeval.corpora.annotation.inventory import concepts

    rows = [(c.side, c.name, "retired" if c.is_retired else "", c.description) for c in concepts()]
    _table(("Kind", "Name", "", "Description"), rows)


@annotations.command("concept")
@click.argument("side", type=SIDE)
@click.argument("name")
@click.option("--add", is_flag=True, help="It is a new one.")
@click.option("--rename", help="In every answer too.")
@click.option("--description")
@click.option("--retire/--restore", "is_retired", default=None)
def change_concept(side: str, name: str, add: bool, rename: str | None, **given: Any) -> None:
    """Add or change the concept NAME."""
    start_django()
    from metaeval.corpora.annotation.inventory import add_concept, find_concept, update_concept

    if add:
        concept = add_concept(side, name, given["description"] or "", bool(given["is_retired"]))
    else:
        concept = update_concept(find_concept(side, name), rename, **given)
    click.echo(f"{concept.name} is saved.", err=True)


def find_set(name: str) -> "AnnotationSet":
    start_django()
    from metaeval.corpora.annotation.gold import complete_sets

    found = complete_sets().filter(name=name.strip()).first()
    if found is None:
        raise InputError(f"There is no set named '{name}'. `annotations list` shows the names.")
    return found


def _read_answer(file: IO[bytes]) -> dict[str, Any]:
    from metaeval.corpora.annotation.serializers import AnswerSerializer

    try:
        posted = AnswerSerializer(data=json.load(file))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The answer is not JSON: {error}") from error
    if not posted.is_valid():
        raise InputError(f"The answer is not valid: {json.dumps(posted.errors)}")
    return dict(posted.validated_data)


def _json_line(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False).encode())


def _table(header: tuple[str, ...], rows: list[Any]) -> None:
    from tabulate import tabulate

    click.echo(tabulate(rows, header, disable_numparse=bool(rows)))


COMMANDS = [annotations]
