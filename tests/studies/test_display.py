import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metaeval.studies.rating.display import direction, highlight
from metaeval.studies.verbs import verb_forms


@pytest.mark.parametrize(
    "verb, language, text, marked",
    [
        (
            "freeze",
            "en",
            "Frozen, it froze and freezes; a freezer is freezing.",
            "Frozen froze freezes freezing",
        ),
        ("absorbed", "en-GB", "They absorb what he absorbed.", "absorb absorbed"),
        ("to give up", "en", "She gave up up there.", "gave"),
        ("sky-rocket", "en", "The sky rocketed.", "rocketed"),
        ("lay", "en", "It has lain, laid, lying.", "lain laid lying"),
        ("be.v", "en", "We were, it is.", "were is"),
        ("zorp", "en", "It zorped, zorping.", "zorped zorping"),
        ("devorar", "es", "El fuego devoró la casa.", "devoró"),
        ("пожирать", "ru", "Огонь пожирает дом.", "пожирает"),
        ("رفتن", "fa", "من به تهران می\u200cروم", "می\u200cروم"),
        ("mele", "haw", "E mele ana", "mele"),
        ("", "en", "No verb.", ""),
    ],
)
def test_the_verb_is_marked_in_any_inflection(verb, language, text, marked):
    drawn = highlight(text, verb_forms([text], verb, language))
    assert re.findall("<mark>(.*?)</mark>", drawn) == marked.split()


@given(st.lists(st.text() | st.sampled_from(["amp", "<b>", " lt ", "&", "mark"])).map("".join))
def test_highlighting_keeps_the_text_and_adds_no_other_markup(text):
    bare = re.sub("</?mark>", "", highlight(text, ["amp", "lt", "b", "mark"]))
    assert "<" not in bare
    assert html.unescape(bare) == text


@pytest.mark.parametrize(
    "text, expected",
    [("Google در تهران است.", "rtl"), ("تهران is a city.", "ltr"), ("Привет", "ltr"), ("…", "ltr")],
)
def test_direction_follows_most_of_the_words(text, expected):
    assert direction(text) == expected
