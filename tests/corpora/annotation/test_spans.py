import pytest
import regex
from bs4 import BeautifulSoup
from hypothesis import assume, given
from hypothesis import strategies as st

from metaeval.corpora.annotation.display import marked
from metaeval.corpora.annotation.marks import Mark, tidy_span, tidy_spans
from metaeval.errors import InputError

TEXTS = st.text(
    ["a", "я", "م", " ", "\r", "\n", "\u0301", "\u200c", "\u200d", "🙂", "<"], min_size=1
)


@pytest.mark.parametrize(
    ("text", "selected", "stored"),
    [
        ("🙂 Vivo en Lima", (10, 14), (10, 14)),
        ("Jose\u0301 vive en Lima", (0, 4), (0, 5)),
        ("Jose\u0301 vive en Lima", (4, 10), (3, 10)),
        ("👩\u200d🔬 vive en Lima", (2, 3), (0, 3)),
        ("In San  José now", (2, 13), (3, 12)),
        ("کتابم", (0, 4), (0, 4)),
        ("a\n\nb", (1, 4), (3, 4)),
        ("uno\r\ndos\r\nLima", (9, 14), (10, 14)),
    ],
)
def test_a_span_is_whole_letters_with_no_blank_at_its_ends(text, selected, stored):
    assert tidy_span(text, selected, "source") == stored


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ((0, 4), (3, 9), "overlap"),
        ((0, 9), (5, 9), "overlap"),
        ((4, 5), (5, 9), "only blanks"),
        ((5, 9), (30, 99), "outside the text"),
        ((9, 5), (0, 4), "empty or outside"),
        ((5, 9), None, "Select the target"),
        ((5, 9), (11, 16), "one sentence"),
        ((5, 16), (0, 4), "one sentence"),
    ],
)
def test_spans_that_break_a_rule_are_refused(source, target, message):
    with pytest.raises(InputError, match=message):
        tidy_spans("They sank. Taxes rose in the U.S. economy.", "en", source, target)


def test_an_abbreviation_ends_no_sentence():
    text = "Taxes choke the U.S. economy, says Mr. Jones."
    assert tidy_spans(text, "en", (6, 11), (39, 44)) == ((6, 11), (39, 44))


@given(TEXTS, st.data())
def test_tidying_loses_no_letter_splits_none_and_settles_at_once(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    letters = [at for at in range(start, end) if text[at].isalpha()]
    assume(letters)
    first, last = tidy_span(text, (start, end), "source")
    assert first <= letters[0] and letters[-1] < last
    assert {first, last} <= {at for one in regex.finditer(r"\X", text) for at in one.span()}
    assert tidy_span(text, (first, last), "source") == (first, last)


def test_overlapping_marks_are_all_drawn_and_text_stays_text():
    text = "<b>one two</b> three"
    page = BeautifulSoup(
        marked(text, [Mark((0, 10), (15, 20)), Mark((15, 17), (7, 14))]), "html.parser"
    )
    assert page.text == text
    assert "".join(one.text for one in page.select(".source")) == "<b>one twoth"
    assert "".join(one.text for one in page.select(".target")) == "two</b>three"


@pytest.mark.parametrize(
    ("lang", "text"),
    [("fa", "مالیات ۲.۵ درصدی بار سنگینی است"), ("ru", "Налоги в 5 млн. руб. душат нас")],
)
def test_a_decimal_or_an_abbreviation_ends_no_sentence(lang, text):
    spans = (0, 6), (len(text) - 3, len(text))
    assert tidy_spans(text, lang, *spans) == spans
