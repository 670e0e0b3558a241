"""Sentences from a run's models, on request. Only jobs and commands import this: it loads torch."""

import io
import random
from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from generation import metrics, text
from generation.coverage import JOINT, SYSTEMS, TRAINING_OF, TRAININGS
from generation.model import Model
from generation.systems import Generator
from generation.wordnet import load_verb_table
from metaeval.corpora.models import Corpus
from metaeval.errors import InputError
from metaeval.experiments.choosing import Chooser, gold_metaphors, trainings_of
from metaeval.experiments.models import Run
from metaeval.experiments.pretrained.writing import write_sentences
from metaeval.experiments.results import Output, write_outputs
from metaeval.experiments.stages import SCORER_SENTENCES
from metaeval.formats.metrics import Metrics, stored_metrics, write_metrics
from metaeval.studies.editing import draft_study
from metaeval.studies.importing import import_outputs
from metaeval.studies.models import Study

GOLD = "Gold Metaphor"
SENTENCE_METRICS = {
    "length": "tokens",
    "perplexity": "perplexity",
    "holds the verb": "with_verb",
    "not in the corpus": "novel",
}


def load_generator(run: Run, trainings: Iterable[str] = TRAININGS) -> Generator:
    stages = trainings_of(run)
    models = {name: Model.load(stages[name].folder) for name in trainings}
    return Generator(models, run.options.decoding)


def outputs_for(run: Run, asked: Iterable[tuple[str, str]]) -> tuple[list[Output], list[str]]:
    """What each system writes for the pairs it can serve, and a line on each that it cannot."""
    chooser, generator = Chooser(run), load_generator(run)
    pairs = list(dict.fromkeys((verb, chooser.fit_for(verb, fit)) for verb, fit in asked))
    outputs: list[Output] = []
    skipped: dict[tuple[tuple[str, str], str], list[str]] = {}
    for system in SYSTEMS:
        served = []
        for pair in pairs:
            if obstacle := chooser.coverage.obstacle(*pair, (system,)):
                skipped.setdefault((pair, obstacle), []).append(system)
            else:
                served.append(pair)
        written = zip(served, generator.write(system, served), strict=True)
        outputs += [Output(*pair, system, text.detokenise(tokens)) for pair, tokens in written]
    notes = [
        f"No sentence for {'/'.join(filter(None, pair))} from {', '.join(systems)}: {obstacle}."
        for (pair, obstacle), systems in skipped.items()
    ]
    if not outputs:
        raise InputError("\n".join(notes))
    order = {pair: at for at, pair in enumerate(pairs)}
    return sorted(outputs, key=lambda output: order[output.verb, output.fit]), notes


def sweep(run: Run, verb: str, fit: str) -> dict[str, Any]:
    """The joint system's sentence as alpha goes from 0 to 1 with beta = 1 - alpha."""
    verb = verb.strip().lower()
    fit = Chooser(run).fit_for(verb, fit.strip().lower())
    generator = load_generator(run, [TRAINING_OF[JOINT]])
    factors = [generator.factors(verb, fit), *((step / 10, 1 - step / 10) for step in range(11))]
    written = generator.write(JOINT, [(verb, fit)] * len(factors), factors)
    paper, *steps = (
        {"alpha": alpha, "beta": beta, "text": text.detokenise(tokens)}
        for (alpha, beta), tokens in zip(factors, written, strict=True)
    )
    return {"verb": verb, "fit": fit, "paper": paper, "steps": steps}


def make_gold_study(
    run: Run,
    gold: Corpus,
    name: str,
    items: int = 80,
    raters_per_item: int = 5,
    seed: int = 0,
    pretrained: bool = False,
) -> Study:
    """The paper's protocol: gold metaphors of distinct verbs, each beside the six systems'."""
    study = draft_study(name=name, raters_per_item=raters_per_item, title="Rate metaphors")
    drawn, dropped = _draw_gold(run, gold, items, seed)
    if not drawn:
        raise InputError(f"The models can serve none of the confident metaphors of '{gold}'.")
    outputs = outputs_for(run, drawn)[0] + [Output(*pair, GOLD, drawn[pair]) for pair in drawn]
    seventh, notes = _pretrained_outputs(list(drawn)) if pretrained else ([], [])
    outputs += seventh
    measured = ContentFile(write_metrics(measure_outputs(run, outputs)))
    default_storage.save(stored_metrics(study.key), measured)
    table = io.StringIO()
    write_outputs(outputs, table, for_spreadsheet=False)
    batch = import_outputs(study, io.BytesIO(table.getvalue().encode()), "generated.csv")
    short = f", short of the {items} asked for" if len(drawn) < items else ""
    batch.notes += [f"Drew {len(drawn)} gold metaphors from {gold} with the seed {seed}{short}."]
    batch.notes += [f"Dropped {verb}: {reason}." for verb, reason in dropped.items()] + notes
    batch.filename = f"the run {run.name}"
    batch.save()
    return study


def measure_outputs(run: Run, outputs: list[Output]) -> Metrics:
    """Table 1's measures of each single sentence, for the study's report to correlate with."""
    sentences = [text.normalise(text.tokenise(output.text)) for output in outputs]
    written, copied = {" ".join(tokens) for tokens in sentences}, set()
    folder, verbs = run.stages.get(role="tokens").folder, load_verb_table()
    for name in ("normal.txt", "held-out.txt"):
        with (folder / name).open(encoding="utf-8") as file:
            copied |= written.intersection(map(str.rstrip, file))
    with (folder / "held-out.txt").open(encoding="utf-8") as file:
        scorer = metrics.TrigramModel(map(str.split, islice(file, SCORER_SENTENCES)))
    measured = {
        (one.item, one.system): metrics.measure([tokens], [one.verb], scorer, copied, verbs)
        for one, tokens in zip(outputs, sentences, strict=True)
    }
    return {
        name: {key: getattr(measures, field) for key, measures in measured.items()}
        for name, field in SENTENCE_METRICS.items()
    }


def _pretrained_outputs(pairs: list[tuple[str, str]]) -> tuple[list[Output], list[str]]:
    """In the form of the other systems' sentences, and under the same items."""
    (model, detector, sentences, skipped), fits = write_sentences(pairs), dict(pairs)
    outputs = [
        each.output._replace(
            fit=fits[each.verb], text=text.detokenise(text.normalise(text.tokenise(each.text)))
        )
        for each in sentences
    ]
    ranking = f", with the detector '{detector}'" if detector else ""
    return outputs, [f"The pretrained model was {model}{ranking}.", *skipped]


def _draw_gold(
    run: Run, gold: Corpus, count: int, seed: int
) -> tuple[dict[tuple[str, str], str], dict[str, str]]:
    """Gold sentences by pair, in the form of generated ones; and why verbs were passed over."""
    chooser, chance = Chooser(run), random.Random(seed)
    by_lemma: dict[str, list[tuple[str, str, str]]] = {}
    for label in gold_metaphors(gold):
        by_lemma.setdefault(label.lemma, []).append(label.parts)
    drawn: dict[tuple[str, str], str] = {}
    dropped = {}
    for lemma in chance.sample(list(by_lemma), len(by_lemma)):
        if len(drawn) == count:
            break
        for parts in chance.sample(by_lemma[lemma], len(by_lemma[lemma])):
            verb, tokens = parts[1].lower(), text.normalise(text.tokenise("".join(parts)))
            pair = (verb, chooser.fit_for(verb))
            obstacle = chooser.coverage.obstacle(*pair)
            if set(tokens) & set(run.options.decoding.banned):
                obstacle = "its sentence has a number, quote or bracket, which no system writes"
            if not obstacle and pair not in drawn:
                drawn[pair] = text.detokenise(tokens)
                break
        else:
            dropped[lemma] = obstacle or "another verb of the sample has the same form"
    return drawn, dropped
