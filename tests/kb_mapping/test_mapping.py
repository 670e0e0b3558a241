import io
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import precision_recall_curve

from kb_mapping import scoring, similarity, syntax, training
from kb_mapping.learning import Example, learn_axioms
from kb_mapping.logic import Side
from kb_mapping.mapper import Mapper
from kb_mapping.proofs import describe
from kb_mapping.proposing import Proposer
from kb_mapping.spelling import sentence_key
from tests.kb_mapping.sentences import form


def example(pattern, source, target="POVERTY", lang="en"):
    concepts = {Side.SOURCE: source.split(), Side.TARGET: target.split()}
    return Example(sentence_key(pattern), form(pattern, lang).filtered(), concepts)


def learned_from(examples):
    return {each.fragment: each.axiom for each in learn_axioms(examples)}


def mapped(axioms, pattern, lang="en"):
    mapper = Mapper(lambda lang: syntax.read(axioms).axioms)
    return describe(next(mapper.map([form(pattern, lang)])))


def by_letters(phrases):
    """A stand-in for an embedding model: phrases are alike as their letters are."""
    vectors = np.zeros((len(phrases), 64), np.float32)
    for vector, phrase in zip(vectors, phrases, strict=True):
        np.add.at(vector, [zlib.crc32(letter.encode()) % 64 for letter in phrase], 1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("agreeing", "others", "is_learned"),
    [
        (1, 0, True),
        (1, 1, False),
        (2, 1, True),
        (3, 1, True),
        (4, 1, True),
        (4, 2, False),
        (7, 2, False),
        (8, 2, True),
    ],
)
def test_the_purity_rule(agreeing, others, is_learned):
    concepts = ["ABYSS"] * agreeing + ["MAZE"] * others
    axioms = learned_from([example("[pits] of {poverty}", concept) for concept in concepts])
    assert ("pit-word" in axioms) == is_learned


def test_a_fragment_takes_its_commoner_side_and_lone_prepositions_none():
    axioms = learned_from(
        [
            example("[tax] on {poverty}", "THEFT"),
            *[example("[in] {tax}", "CONTAINER", "TAXATION")] * 2,
        ]
    )
    assert {fragment: axiom.concepts for fragment, axiom in axioms.items()} == {
        "tax-word": [(Side.TARGET, "TAXATION")],
        "poverty-word": [(Side.TARGET, "POVERTY")],
    }


def test_a_learned_concept_is_bound_to_the_head_word():
    axiom = learned_from([example("[in chains] {poor}", "CONFINEMENT")])["chain-word in-in"]
    assert syntax.write_axiom(axiom) == (
        "(B (name ex) (=> (S#CONFINEMENT z0 :0.2) (^ (chain-word z0 z1) (in-in z2 z3 z1))))"
    )


@pytest.mark.parametrize("bound", ["e", "unbound"])
def test_the_nearest_pair_wins_in_a_whole_sentence(bound):
    axioms = "".join(
        f"(B (=> ({concept} {bound} :0.5) ({word}-nn e x)))"
        for concept, word in (("S#WAR", "war"), ("S#ABYSS", "pit"), ("TS#POVERTY", "poverty"))
    )
    found = mapped(axioms, "War came when people left the pit of poverty")
    assert [(p["source"], p["link"], p["score"]) for p in found["proof"]["pairs"]] == [
        ("ABYSS", 3, 0.65),
        ("WAR", 8, 0.15),
    ]
    assert mapped(axioms, "[War] came to the pit of {poverty}")["source"] == "WAR"
    half = mapped(axioms, "The [cure] for the war on {poverty}")
    assert (half["source"], half["target"]) == (None, None)
    assert half["explanation"] == "No axiom leads to a source concept."


@pytest.mark.parametrize(
    ("lang", "text", "pair"),
    [
        ("en", "Taxes are [crushing] the {poor}", ("PHYSICAL_HARM", "POVERTY")),
        ("es", "Cayeron en los [abismos] de la {pobreza}", ("ABYSS", "POVERTY")),
        ("ru", "Мы живём в [пропасти] {бедности}", ("ABYSS", "POVERTY")),
        ("fa", "{فقر} يك [بيماري] است", ("DISEASE", "POVERTY")),
        ("fa", "{مالیات\u200cها} خون ما را [می\u200cمکند]", ("FORCEFUL_EXTRACTION", "TAXATION")),
    ],
)
def test_the_papers_axioms_map_each_language_without_a_parser(real_data, lang, text, pair):
    files = (real_data / f"mapping/kb/{lang}/{lang}-{part}.txt" for part in ("sources", "targets"))
    found = mapped("\n".join(file.read_text() for file in files), text, lang)
    assert (found["source"], found["target"]) == pair


@pytest.mark.parametrize(
    ("lang", "predicate", "spellings"),
    [
        ("fa", "ریشه-کن-adj", ["ریشه\u200cکن", "ریشه کن", "ريشهكن"]),
        ("fa", "دره-nn", ["دره\u200cای", "دره\u200cاش", "دره\u200cهایش"]),
        ("fa", "دریا-nn", ["دریایی", "دریاها", "دریاهایشان"]),
        ("fa", "زندان-nn", ["زندانش", "زندانمان"]),
        ("es", "erradicar-vb", ["erradicarla", "erradicados", "erradicándola"]),
        ("ru", "раздавить-vb", ["раздавлен", "раздавлена", "раздавленных"]),
    ],
)
def test_inflections_and_spellings_find_their_axiom(lang, predicate, spellings):
    axioms = f"(B (=> (S#Right e :0.9) ({predicate} e x))) (B (=> (TS#T e :0.9) (t-nn e x)))"
    axioms += "(B (=> (S#WRONG e :0.1) (در-nn e x))) (B (=> (S#WRONG e :0.1) (کرد#کن-vb e x)))"
    assert {mapped(axioms, f"[{word}] {{t}}", lang)["source"] for word in spellings} == {"RIGHT"}


def test_a_threshold_silences_no_manual_axiom_and_names_match_in_any_spacing():
    axioms = "(B (=> (S#BodyOfWater e :0.9) (sea-nn e x))) (B (=> (TS#debt e :0.9) (debt-nn e x)))"
    mapper = Mapper(lambda lang: syntax.read(axioms).axioms, threshold=0.9)
    gold = {Side.SOURCE: ["BODY_OF_WATER"], Side.TARGET: ["DEBT"]}
    outcome = scoring.Outcome.of(next(mapper.map([form("a [sea] of {debt}")])), gold)
    assert [scoring.score([outcome], 0.9)[side]["right"] for side in Side] == [1, 1]


def test_an_unseen_span_gets_a_proposed_axiom_that_survives_saving():
    examples = [
        example("[labyrinth] of {poverty}", "MAZE"),
        example("[pit] of {taxes}", "ABYSS", "TAXATION"),
    ]
    proposer = Proposer({"any": ["letters"]}, lambda name: by_letters)
    learned = training.learn(examples, proposer)
    assert (learned.threshold, learned.is_calibrated) == (training.CAUTIOUS_THRESHOLD, False)
    proposer.save(file := io.BytesIO())
    file.seek(0)
    learned.proposer, learned.threshold = Proposer.load(file, lambda name: by_letters), 0
    found = describe(next(learned.mapper.map([form("[labyrinthine] {taxes}")])))
    assert (found["source"], found["target"]) == ("MAZE", "TAXATION")
    assert {(step["origin"], step["basis"]) for step in found["proof"]["steps"]} == {
        ("learned", "1 of 1 example"),
        ("proposed", "similar to “labyrinth”"),
    }


def test_the_regression_equals_scikit_learns_on_every_example(monkeypatch):
    monkeypatch.setattr(similarity, "NAME_WEIGHT", 0)
    rows = [("pit", ["A"]), ("pit", ["A", "B"]), ("pit", ["B"]), ("pits", ["A"]), ("maze", ["B"])]
    model = similarity.SimilarSpans.fit(rows, by_letters)

    def kernel(spans):
        return model._kernel(spans, by_letters(spans))[:, [0, 0, 0, 1, 2]]

    labels = [["A" in concepts, "B" in concepts] for _, concepts in rows]
    ridge = KernelRidge(alpha=1, kernel="precomputed").fit(kernel([s for s, _ in rows]), labels)
    guesses = model.guess(["pit", "amaze"], by_letters)
    expected = ridge.predict(kernel(["pit", "amaze"]))
    assert [guess.confidence for guess in guesses] == pytest.approx(expected.max(axis=1), abs=2e-3)
    assert [guess.concept for guess in guesses] == ["A", "B"]


@given(st.lists(st.tuples(st.booleans(), st.integers(1, 9)), min_size=1), st.integers(0, 3))
def test_scores_equal_scikit_learns_and_scipys(answers, unanswered):
    answers = [(True, 5), *answers]
    gold = dict.fromkeys(Side, ("A", "B"))
    outcomes = [scoring.Outcome("en", gold, None, 0)] * unanswered + [
        scoring.Outcome("en", gold, {Side.SOURCE: "B" if right else "C", Side.TARGET: "A"}, n / 10)
        for right, n in answers
    ]
    precisions, recalls, _ = precision_recall_curve(*zip(*answers, strict=True))
    points, right = scoring.curve(outcomes, Side.SOURCE)[::-1], sum(r for r, _ in answers)
    assert [point.precision for point in points] == pytest.approx(precisions[:-1])
    assert [point.recall for point in points] == pytest.approx(recalls[:-1] * right / len(outcomes))
    recall = scoring.score(outcomes, 0)["source"]["recall"]
    interval = binomtest(right, len(outcomes)).proportion_ci(method="wilson")
    assert (recall["low"], recall["high"]) == pytest.approx(interval)


def test_the_threshold_is_the_lowest_that_keeps_the_precision():
    gold = dict.fromkeys(Side, ("A",))
    answers = [("A", 0.9)] * 80 + [("B", 0.7)] * 15 + [("A", 0.5)] * 5 + [("B", 0.3)]
    outcomes = [scoring.Outcome("en", gold, dict.fromkeys(Side, a), sure) for a, sure in answers]
    assert [training.threshold_for(outcomes, p) for p in (0.8, 0.85, 0.9)] == [0.3, 0.5, 0.9]


def test_copies_of_a_sentence_are_never_on_both_sides_of_a_fold():
    spellings = ("The [{}] of {{poverty}}.", "the  [{}] of {{Poverty}}")
    examples = [example(text.format(f"pit{n}"), "ABYSS") for n in range(30) for text in spellings]
    validation = training.learn(examples, None).validation
    assert (validation["items"], validation["answered"]) == (60, 0)
