"""Pair extraction, training and decoding, each beside a plain version, on a finished run's text."""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).parent.parent))

from generation_plain import (
    PlainTrainer,
    compare_decoding,
    compare_training,
    print_comparisons,
    time_training,
    timed,
)

from generation.corpora import initial_embeddings
from generation.dataset import Dataset, at_verbs
from generation.model import Model, best_device
from generation.pairs import find_metaphors
from generation.settings import SIZES
from generation.text import bare, is_verb
from generation.training import Trainer
from generation.vectors import Vectors, unit_rows
from generation.vocabulary import Vocabulary
from generation.wordnet import load_verb_table

SETTINGS = replace(SIZES["paper"].training, epochs=1, batch_tokens=1100)  # about 64 sentences


def plain_pairs(sentences: list[list[str]], vectors: Vectors, memoise: bool) -> list[tuple]:
    """Algorithm 1 as written, a sentence at a time; or with each verb's candidates remembered."""
    table, index, found = load_verb_table(), vectors.index, []
    inputs, outputs = unit_rows(vectors.inputs), unit_rows(vectors.outputs)

    def candidates(verb: str) -> list[int]:
        forms = {verb}.union(*map(table.forms, table.candidate_lemmas(verb)))
        return sorted(index[form] for form in forms if form in index)

    remember = cache if memoise else lambda function: function
    candidates, own_forms, inflect = map(
        remember, (candidates, table.own_forms, table.inflect_like)
    )
    for row, tokens in enumerate(sentences):
        for at, verb in ((at, bare(token)) for at, token in enumerate(tokens) if is_verb(token)):
            context = [index[word] for word in set(map(bare, tokens)) - {verb} if word in index]
            if verb in index and context:
                ids, own = candidates(verb), own_forms(verb)
                fit = ids[(outputs[ids] @ vectors.inputs[context].mean(axis=0)).argmax()]
                if inputs[fit] @ inputs[index[verb]] <= 0.6 and vectors.words[fit] not in own:
                    found.append((row, at, verb, inflect(vectors.words[fit], verb)))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="the name of a finished run")
    parser.add_argument("--sentences", type=int, default=5000, help="to train on")
    options = parser.parse_args()
    from metaeval.commands.startup import start_django

    start_django()
    from metaeval.experiments.models import Run

    run = Run.objects.get(name=options.run)
    folders = {stage.role: stage.folder for stage in run.stages.all()}
    tagged = [line.split() for line in (folders["tagged"] / "tagged.txt").read_text().splitlines()]
    vectors, table = Vectors.load(folders["vectors"] / "vectors.npz"), load_verb_table()

    ours, found = timed(lambda: list(find_metaphors(tagged, vectors, table)))
    rows = []
    for name, memoise in (("as written", False), ("memoised", True)):
        plain, expected = timed(partial(plain_pairs, tagged, vectors, memoise))
        speeds = (len(tagged) / plain, len(tagged) / ours, plain / ours)
        check = f"{len(set(expected) ^ set(found))} of {len(found):,} metaphors differ"
        rows.append([f"Pairs, beside Algorithm 1 {name}, sentences/s", *speeds, check])

    # The sample alone has fewer than 120,000 words, so the rest come from the whole corpus.
    sampled = Vocabulary.of(tagged, SETTINGS.vocabulary)
    others = Counter((folders["tokens"] / "normal.txt").read_text().split()).most_common()
    rest = [w for w, _ in others if w not in sampled.index][: SETTINGS.vocabulary - len(sampled)]
    vocabulary = Vocabulary(sampled.tokens + rest, sampled.counts + [0] * len(rest))
    embeddings = initial_embeddings(vocabulary, vectors)
    held_out, data = Dataset.of(at_verbs(tagged[: options.sentences + 500]), vocabulary).split(500)
    plain, ours = (
        time_training(kind, data, held_out, embeddings, SETTINGS)
        for kind in (PlainTrainer, Trainer)
    )
    rows.append(compare_training(f"{len(vocabulary):,} words", plain, ours))

    model = Model(ours.network, vocabulary)
    pairs = list(map(tuple, run.chosen_pairs[:128]))
    rows.append(compare_decoding(f"{len(vocabulary):,} words", model, pairs))
    rows.append(compare_decoding("the run's model", Model.load(folders["constrained"]), pairs))
    print(f"On the {best_device()}, {torch.get_num_threads()} threads, {len(data.ids):,} tokens")
    print_comparisons(rows)


if __name__ == "__main__":
    main()
