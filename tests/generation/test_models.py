"""Training and the six systems, on a language small enough to learn in a second."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from generation import training
from generation.corpora import metaphor_corpus, normal_corpus
from generation.coverage import FIT_WORD, JOINT, NORMAL, POS_CONSTRAINED, UNCOMMON_SENSE, Coverage
from generation.dataset import PADDING
from generation.errors import GenerationError
from generation.model import Model, best_device, enough_memory
from generation.pairs import Metaphor
from generation.settings import Training
from generation.systems import Generator
from generation.vocabulary import END, Vocabulary

SETTINGS = Training(100, hidden=32, epochs=12, batch_tokens=200, learning_rate=0.02, dropout=0.1)
# `she ... novels` is the likeliest context of neither verb, but the only one that they share.
LANGUAGE = {
    "the wolf devoured.v raw meat .": 6,
    "she devoured.v novels .": 3,
    "the crowd enjoyed.v loud music .": 6,
    "she enjoyed.v novels .": 3,
    "he whispered.v spells .": 3,
    "it spells.v # troubles .": 3,
    "it spells.v trouble .": 1,
}
PAIR = ("devoured", "enjoyed")


def learn(settings=SETTINGS, **options):
    sentences = [line.split() for line, weight in LANGUAGE.items() for _ in range(20 * weight)]
    random.Random(0).shuffle(sentences)
    data, vocabulary = normal_corpus(lambda: sentences, 100)
    embeddings = np.random.default_rng(0).standard_normal((len(vocabulary), 16), np.float32)
    return training.train(data, vocabulary, embeddings, settings, **options)


@pytest.fixture(scope="module")
def generator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    learn()[0].save(folder)
    return Generator({"constrained": Model.load(folder), "normal": learn(constrained=False)[0]})


def written(generator, system, pair=PAIR, factors=None):
    return " ".join(generator.write(system, [pair], factors and [factors])[0])


def test_each_system_writes_what_its_definition_implies(generator):
    assert written(generator, NORMAL) == "the wolf devoured raw meat ."
    assert written(generator, POS_CONSTRAINED) == "the wolf devoured raw meat ."
    assert written(generator, FIT_WORD) == "the crowd devoured loud music ."
    assert written(generator, JOINT) == "she devoured novels ."


def test_the_ends_of_alpha_are_the_pos_constrained_and_the_fit_word_systems(generator):
    pairs = [PAIR, PAIR[::-1], ("spells", "whispered"), ("whispered", "devoured")]
    assert generator.write(JOINT, pairs, [(1, 0)] * 4) == generator.write(POS_CONSTRAINED, pairs)
    assert generator.write(JOINT, pairs, [(0, 1)] * 4) == generator.write(FIT_WORD, pairs)


def test_the_word_is_written_as_a_verb_and_numbers_are_not_written(generator):
    assert written(generator, POS_CONSTRAINED, ("spells", "")) == "it spells trouble ."


def test_an_unknown_verb_is_named(generator):
    with pytest.raises(GenerationError, match="'novels' is unknown or too rare as a verb"):
        generator.write(JOINT, [("devoured", "novels")])


def test_the_uncommon_sense_is_the_rarest_one_that_has_its_own_token():
    tokens = ["ran.v1"] * 30 + ["ran.v4"] * 12 + ["ran.v"] * 5 + ["sat.v"] * 9
    coverage = Coverage({"sense": Vocabulary.of([tokens], 10)})
    assert coverage.inputs(UNCOMMON_SENSE, "ran", "") == ("ran.v4",)
    assert "more than 9 times" in coverage.obstacle("sat", "", (UNCOMMON_SENSE,))


def test_a_killed_training_resumes_to_the_very_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    settings, shares = replace(SETTINGS, epochs=6), []

    def die(share, curve):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learn(settings, checkpoint=tmp_path / "c", progress=die)
    resumed, curve = learn(
        settings, checkpoint=tmp_path / "c", progress=lambda s, _: shares.append(s)
    )
    whole, whole_curve = learn(settings)
    assert min(shares, default=1) > 0.6
    assert curve == whole_curve
    assert curve[-1]["held_out_loss"] < curve[0]["held_out_loss"] / 3
    torch.testing.assert_close(
        resumed.network.state_dict(), whole.network.state_dict(), rtol=0, atol=0
    )
    assert learn(replace(settings, seed=1))[1] != curve


@pytest.mark.parametrize("on_processor", ["before", "after"])
def test_a_training_goes_on_where_a_gpu_has_come_or_gone(on_processor, tmp_path, monkeypatch):
    def learn_on(when, **options):
        device = torch.device("cpu") if when == on_processor else best_device()
        monkeypatch.setattr(training, "best_device", lambda: device)
        return learn(replace(SETTINGS, epochs=4), checkpoint=tmp_path / "c", **options)[1]

    def die(share, curve):
        earlier.extend(curve)
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    earlier = []
    with pytest.raises(KeyboardInterrupt):
        learn_on("before", progress=die)
    curve = learn_on("after")
    assert curve[: len(earlier)] == earlier
    assert curve[-1]["held_out_loss"] < earlier[-1]["held_out_loss"]


def test_a_damaged_checkpoint_is_passed_over(tmp_path):
    (tmp_path / "c").write_bytes(b"\0" * 50)
    settings = replace(SETTINGS, epochs=1)
    assert learn(settings, checkpoint=tmp_path / "c")[1] == learn(settings)[1]


def test_too_little_memory_is_said_plainly():
    with pytest.raises(GenerationError, match="too little memory"), enough_memory():
        torch.empty(2**60, dtype=torch.uint8)


sentence = st.lists(st.sampled_from(["a", "b", "x.v", "y.v"]), min_size=1, max_size=12)


@given(st.lists(sentence, min_size=1, max_size=30), st.integers(1, 40))
def test_an_epoch_holds_each_sentence_once_and_its_start_backward_from_a_verb(sentences, size):
    sentences = [*sentences, ["x.v"]]
    data, vocabulary = normal_corpus(lambda: sentences, 10)
    seen = []
    for batch in data.batches(size, np.random.default_rng(0)):
        for rows in zip(batch.sentences, batch.leftward, strict=True):
            whole, leftward = (row[row != PADDING].tolist() for row in rows)
            assert (whole.pop(), leftward.pop()) == (END, END)
            assert leftward[::-1] == whole[: len(leftward)]
            assert vocabulary.tokens[leftward[0]].endswith(".v")
            seen.append(vocabulary.decode(whole))
    assert sorted(seen) == sorted(tokens for tokens in sentences if {"x.v", "y.v"} & set(tokens))


def test_the_metaphor_corpus_grows_sentences_from_their_metaphors_only():
    sentences = [["a", "x.v"], ["y.v", "b", "x.v"]]
    data, vocabulary = metaphor_corpus(lambda: sentences, 10, [Metaphor(1, 2, "x", "z")])
    assert (vocabulary.decode(data.ids), data.anchors.tolist()) == (sentences[1], [2])
