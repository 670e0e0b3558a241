"""Preprocessing, WordNet, Algorithm 1, senses and metrics."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.lm import KneserNeyInterpolated
from nltk.util import everygrams

from generation import pairs, text
from generation.metrics import TrigramModel, detection_scores, measure
from generation.pairs import count_pairs, find_metaphors
from generation.sampling import sample_sentences
from generation.senses import mark_senses
from generation.settings import Sampling
from generation.tagging import tag_verbs
from generation.vectors import Vectors
from generation.vocabulary import Vocabulary
from generation.wordnet import load_verb_table

TABLE = load_verb_table()


def candidates_of(verb):
    return {verb}.union(*map(TABLE.forms, TABLE.candidate_lemmas(verb)))


def test_a_sentence_takes_the_papers_form_and_reads_normally_again():
    tokens = text.tokenise("In 1990s the U.S. didn’t pay Ann's well-known $3,000.50 (or “more”).")
    normal = text.normalise(tokens)
    assert (
        " ".join(normal) == "in # the u.s. did n't pay ann 's well - known $ # ( or \" more \" ) ."
    )
    assert text.detokenise(normal) == "in # the u.s. didn't pay ann's well-known $# (or \"more\")."
    assert text.detokenise(["it", "ran.v3"]) == "it ran."


@given(st.text())
def test_tokens_lose_nothing_but_spaces_and_never_pass_for_marked_verbs(sentence):
    tokens = text.tokenise(sentence + " a.v run.v")
    assert "".join(tokens) == "".join(sentence.translate(text.TYPED_QUOTES).split()) + "a.vrun.v"
    assert not any(map(text.is_verb, text.normalise(tokens)))
    assert all(token.split() == [token] for token in tokens)


@pytest.mark.parametrize("words, usable", [(0, False), (49, True), (50, False)])
def test_sentences_have_at_most_50_tokens_and_a_stop(words, usable):
    assert text.is_usable(["a"] * words + ["."]) == usable
    assert not text.is_usable(["a"] * words)


def test_the_vocabulary_is_capped():
    vocabulary = Vocabulary.of([["b", "a", "a", "c", "b", "a"]], 2)
    assert vocabulary.decode(vocabulary.encode(["a", "b", "c"])) == ["a", "b", "<unk>"]


def test_the_tagger_marks_a_word_only_where_it_is_a_verb(spacy_model):
    import spacy

    sentences = ["I am afraid this spells trouble .", "He whispered 3 spells ."]
    tagged = tag_verbs(map(str.split, sentences), spacy.load(spacy_model))
    assert list(map(" ".join, tagged)) == [
        "i am afraid this spells.v trouble .",
        "he whispered.v # spells .",
    ]


def test_the_sample_is_seeded_and_favours_wanted_verbs_in_sentences_of_any_length():
    lines = [f"line {n}" for n in range(1000)] + [f"They Devoured it {n}" for n in range(9)]
    settings = Sampling(20, longest=2, per_wanted_verb=5)
    sample = sample_sentences(lines, ["devoured"], settings)
    assert (len(set(sample)), sum("Devoured" in line for line in sample)) == (20, 5)
    assert sample == sample_sentences(lines, ["devoured"], settings)


def test_candidates_are_the_forms_of_synonyms_and_hypernyms():
    assert {"devours", "enjoyed", "ate", "eaten", "guttled"} <= candidates_of("devoured")
    assert TABLE.lemmas("found") == ["find", "found"]


@pytest.mark.parametrize(
    "word, model, expected",
    [
        ("learn", "absorbed", "learned"),
        ("means", "spelling", "meaning"),
        ("ate", "devours", "eats"),
        ("take", "eaten", "taken"),
        ("taken", "absorbed", "taken"),
        ("zorp", "ran", "zorp"),
        ("saw", "understands", "sees"),
        ("discover", "found", "discovered"),
    ],
)
def test_a_fit_word_is_inflected_like_its_verb(word, model, expected):
    assert TABLE.inflect_like(word, model) == expected


def algorithm_1(tokens, position, vectors, epsilon):
    """As the paper writes it, for one verb of one sentence."""

    def cosine(a, b):
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    inputs, outputs = (
        dict(zip(vectors.words, m, strict=True)) for m in (vectors.inputs, vectors.outputs)
    )
    verb = text.bare(tokens[position])
    context = [inputs[word] for word in set(map(text.bare, tokens)) - {verb} if word in inputs]
    if verb not in inputs or not context:
        return None
    candidates = candidates_of(verb) & inputs.keys()
    fit = max(candidates, key=lambda word: cosine(outputs[word], np.mean(context, axis=0)))
    if fit not in TABLE.own_forms(verb) and cosine(inputs[fit], inputs[verb]) <= epsilon:
        return TABLE.inflect_like(fit, verb)


@given(st.integers(0, 10**6), st.sampled_from([-0.2, 0.6, 1]))
def test_pairs_are_those_of_the_algorithm_one_sentence_at_a_time(seed, epsilon):
    words = ["devoured", "devours", "enjoy", "ate", "spells", "means", "cat", "book", "the"]
    vectors = Vectors(words, *np.random.default_rng(seed).standard_normal((2, len(words), 3)))
    chance = random.Random(seed)
    tokens = [*words, "unseen", "unseen.v", "devoured.v", "spells.v", "ate.v"]
    sentences = [chance.choices(tokens, k=chance.randint(1, 7)) for _ in range(25)]
    expected = [
        (row, at, text.bare(token), fit)
        for row, sentence in enumerate(sentences)
        for at, token in enumerate(sentence)
        if text.is_verb(token) and (fit := algorithm_1(sentence, at, vectors, epsilon))
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs, "CHUNK", 10)
        found = list(find_metaphors(sentences, vectors, TABLE, epsilon))
    assert found == expected
    assert sum(pair.count for pair in count_pairs(found)) == len(found)


def test_lesk_picks_the_sense_that_the_context_shares_words_with():
    sentences = [["fire", "devoured.v", "our", "home"]] * 10 + [
        ["she", "devoured.v", "novels"]
    ] * 10
    sentences += [["he", "devoured.v", "sandwiches"]] * 9
    marked = list(mark_senses(lambda: sentences, TABLE))
    assert [marked[at][1] for at in (0, 10, 20)] == ["devoured.v1", "devoured.v2", "devoured.v"]


def test_perplexity_is_equation_5_over_nltks_kneser_ney():
    chance = random.Random(0)
    corpus = [chance.choices("abcdefg", range(1, 8), k=chance.randint(1, 8)) for _ in range(60)]
    theirs = KneserNeyInterpolated(3, discount=0.75)
    padded = [["<s>", "<s>", *sentence, "</s>"] for sentence in corpus]
    grams = [[g for g in everygrams(s, max_len=3) if g[-1] != "<s>"] for s in padded]
    theirs.fit(grams, [*"abcdefg", "<s>", "</s>"])
    ours = TrigramModel(corpus)
    test = [["a", "b", "a", "?", "c"], ["g", "g"]]
    logs = [
        math.log10(theirs.score(s[at], s[at - 2 : at]))
        for s in (["<s>", "<s>", *sentence, "</s>"] for sentence in test)
        for at in range(2, len(s))
        if s[at] != "?"
    ]
    assert ours.perplexity(test) == pytest.approx(10 ** (-sum(logs) / (2 + 7 - 1)))


def test_table_1_counts_tokens_and_distinct_words_apart():
    sentences = [["she", "ate", "it", "."], ["it", "ran", "."]]
    found = measure(sentences, ["eats", "sat"], TrigramModel(sentences), {"it ran ."}, TABLE)
    assert (found.average_length, found.tokens, found.distinct_words) == (3.5, 7, 5)
    assert (found.with_verb, found.novel) == (0.5, 0.5)


def test_detection_scores_are_of_the_metaphor_class():
    scores = detection_scores([True, True, True, False, False], [True, False, False, True, False])
    assert scores == pytest.approx({"precision": 0.5, "recall": 1 / 3, "f1": 0.4, "accuracy": 0.4})
