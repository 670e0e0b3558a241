import re

import pytest
import spacy
import torch

from generation.errors import GenerationError
from generation.pretrained import prompts, words
from generation.pretrained.loading import load_reader
from generation.pretrained.writer import Settings, Writer
from generation.wordnet import load_verb_table
from tests.generation.pretrained.tiny import SMALLEST_REAL_MODEL

PAIRS = [("devoured", "enjoy"), ("drains", ""), ("gravitating", "")]
FEW = Settings(candidates=3)


@pytest.fixture(scope="module")
def reader():
    return load_reader(SMALLEST_REAL_MODEL, torch.float32)


@pytest.fixture(scope="module")
def written(reader):
    return list(Writer(reader, settings=FEW).write(PAIRS))


def test_each_sentence_is_whole_and_has_the_form_as_its_main_verb(written, spacy_model):
    nlp = spacy.load(spacy_model)
    for (asked, _), (verb, _, candidates) in zip(PAIRS, written, strict=True):
        assert verb == asked
        assert candidates == sorted(candidates, key=lambda candidate: -candidate.score)
        for text, (start, end), _ in candidates:
            assert text[start:end] == verb
            assert re.fullmatch(rf"[A-Z][a-z ]+ {verb}( [a-z']+){{2,}}\.", text)
        best = candidates[0]
        parsed = nlp(best.text).char_span(*best.span)[0]
        assert (parsed.pos_, parsed.dep_) == ("VERB", "ROOT"), best.text


def test_a_fit_word_is_inflected_or_found(written):
    table = load_verb_table()
    assert written[0].fit == "enjoyed"
    assert written[1].fit.endswith("s") and written[2].fit.endswith("ing")
    for verb, fit, _ in written[1:]:
        assert set(table.lemmas(fit)) & (table.candidate_lemmas(verb) - set(table.lemmas(verb)))


def test_a_pair_is_written_for_alone_as_among_others_and_its_fit_word_counts(reader, written):
    writer = Writer(reader, settings=FEW)
    [alone], [other] = writer.write(PAIRS[:1]), writer.write([("devoured", "destroy")])
    texts = [
        [candidate.text for candidate in each.candidates] for each in (written[0], alone, other)
    ]
    assert texts[0] == texts[1] != texts[2]


def test_a_detector_can_overturn_the_ranking(reader, written):
    last = written[0].candidates[-1]

    def detector(uses):
        return [float(use == (last.text, last.span)) for use in uses]

    [ranked] = Writer(reader, detector, FEW).write(PAIRS[:1])
    assert ranked.candidates[0].text == last.text != written[0].candidates[0].text


def test_a_search_that_does_not_reach_a_stop_gives_no_sentence(reader):
    [cut] = Writer(reader, settings=Settings(candidates=2, longest=2)).write(PAIRS[:1])
    assert cut.candidates == []


@pytest.mark.parametrize(
    ("verb", "fit", "cause"),
    [
        ("happy", "", "no verb"),
        ("gave up", "", "of one word"),
        ("was", "", "auxiliary"),
        ("melted", "melts", "itself"),
        ("melted", "a\nb", "one to four"),
    ],
)
def test_a_pair_that_cannot_be_served_is_refused_with_the_cause(reader, verb, fit, cause):
    assert cause in words.obstacle(verb, fit)
    with pytest.raises(GenerationError, match=cause):
        next(Writer(reader).write([(verb, fit)]))


@pytest.mark.parametrize(
    ("verb", "has", "lacks"),
    [
        ("shake", "Grief began to", "Grief"),
        ("shakes", "Grief often", "Memories often"),
        ("shook", "Memories", "Grief had"),
        ("shaken", "Grief had", "Grief"),
        ("shaking", "Memories were", "Memories was"),
    ],
)
def test_openings_agree_with_the_verb(verb, has, lacks):
    openings = prompts.openings(words.form_of(verb))
    assert has in openings and lacks not in openings


def test_every_form_in_wordnet_has_openings():
    table = load_verb_table()
    assert {words.form_of(form) for form in list(table._lemmas)} == set(prompts.LINKS)


def test_the_subject_does_not_echo_the_verb(reader):
    [chosen] = Writer(reader).openings.choose([("rumored", "")])
    assert len(chosen) == Settings().candidates
    assert not [opening for opening in chosen if "rumor" in opening.text.lower()]
