import pytest
from hypothesis import given
from hypothesis import strategies as st

from metaeval.formats.outputs import read_outputs
from metaeval.formats.sources import Source
from metaeval.studies.blinding import inspect_form
from metaeval.studies.evening import capitalise, tighten

TYPED = 'The well-known critic said "no", and Anna didn\'t (yet) mind.'


@pytest.mark.parametrize(
    "habit",
    [
        TYPED.replace(".", " ."),
        TYPED.replace(",", " ,"),
        TYPED.replace("n't", " n't"),
        TYPED.replace("(yet)", "( yet )"),
        TYPED.replace('"no"', '" no "'),
        TYPED.replace("-", " - "),
        TYPED.replace(" ", "  "),
        TYPED.replace(" ", "\u00a0"),
        TYPED.replace("The", "the"),
        TYPED.replace("Anna", "anna"),
        TYPED.removesuffix("."),
        TYPED.replace("'", "’"),
        TYPED.lower(),
        TYPED.upper(),
        TYPED.title(),
        'the well - known critic said " no " , and anna did n\'t ( yet ) mind',
    ],
)
def test_a_habit_of_one_system_is_spotted_and_evened_out(habit):
    blinding = inspect_form([{"odd": habit, "plain": TYPED}] * 20)
    assert blinding.giveaways
    assert blinding.evened(habit) == blinding.evened(TYPED)


def test_a_habit_that_all_systems_share_is_left_alone():
    blinding = inspect_form([{"a": "it rains .", "b": "it pours ."}] * 20)
    assert (blinding.giveaways, blinding.evened("it rains .")) == ([], "it rains .")


def test_a_few_truncated_or_shouted_outputs_cost_no_stops_or_capitals():
    odd = [{"a": text, "b": "Anna left."} for text in ["Anna went to the", "ANNA LEFT."] * 8]
    blinding = inspect_form(odd + [{"a": "Anna came.", "b": "Anna left."}] * 84)
    assert blinding.evened("Anna left.") == "Anna left."


def test_using_names_is_no_habit_and_odd_words_keep_their_form():
    assert inspect_form([{"a": "He met Anna in Paris.", "b": "He met a friend."}] * 30).fixes == []
    assert capitalise("iPhone sales") == "iPhone sales"
    assert tighten('5" tall and 6" wide') == '5" tall and 6" wide'


def test_a_rare_habit_is_spotted_when_one_system_owns_it():
    items = [{"a": "We do n't.", "b": "We don't."}] * 6 + [{"a": "Yes.", "b": "No."}] * 94
    assert inspect_form(items).giveaways == [
        "Split contractions (do n't): 6% of the outputs of 'a', 0% of 'b'."
    ]


@pytest.mark.parametrize(
    "text", ["Up .5 points", "A .txt file", "He got an 's' wrong", "One\nTwo", "می‌روم"]
)
def test_ordinary_spacing_is_not_touched(text):
    assert tighten(text) == text


@given(st.text(" .,?()\"'`-\nabnts$5“”"))
def test_tightening_changes_only_spaces(text):
    assert tighten(text).replace(" ", "") == text.replace(" ", "")


def test_the_real_paraphrases_lose_their_giveaway(real_data):
    with (real_data / "outputs/metaphoric-paraphrases.csv").open("rb") as file:
        items = [item.texts for item in read_outputs(Source(file, "f.csv")).items]
    blinding = inspect_form(items)
    assert "100% of the outputs of 'reference'" in blinding.giveaways[0]
    evened = [{system: blinding.evened(text) for system, text in item.items()} for item in items]
    assert inspect_form(evened).giveaways == []
