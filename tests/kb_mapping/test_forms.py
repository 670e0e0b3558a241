import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb_mapping import syntax
from kb_mapping.dependencies import literals_of
from kb_mapping.errors import MappingError
from kb_mapping.logic import Axiom
from kb_mapping.parsing import Parser
from kb_mapping.tokens import Token, unparsed_tokens
from tests.kb_mapping.sentences import form


def conllu(*sentences):
    """Rows of id, form, lemma, tag, head and relation."""
    columns = "{}\t{}\t{}\t{}\t_\t_\t{}\t{}\t_\t_\n"
    return "\n".join(
        "".join(columns.format(*row.split()) for row in rows.split(";")) for rows in sentences
    )


def written(found):
    return " ".join(map(str, found.literals))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Taxes crush us.", "tax-nn(e0,x0) crush-vb(e1,x0,x2,u0) person(e2,x2)"),
        ("He was crushed by taxes.", "crush-vb(e2,x4,x0,u0)"),
        ("Poverty is a deep pit.", "deep-adj(e3,x4) pit-nn(e4,x4) equal(e6,x0,x4)"),
        ("The government is not fat.", "not(e3,e4) fat-adj(e4,x1)"),
        ("They want to fight poverty.", "want-vb(e1,x0,e3,u0) fight-vb(e3,x0,x4,u1)"),
        ("The tax burden grew quickly.", "nn(e6,x1,x2) burden-nn(e2,x2) grow-vb(e3,x2,u0,u1)"),
        ("She fell into poverty.", "into-in(e2,e1,x3)"),
        ("We fear the nation's disease.", "of-in(e7,x5,x3)"),
        ("I hate the rules that strangle us.", "strangle-vb(e5,x3,x6,u1)"),
    ],
)
def test_english_forms(english, text, expected):
    assert expected in written(form(text, parser=english))


def test_the_filter_keeps_the_spans_and_what_joins_them(english):
    whole = form("Sadly, the old [engine] of {wealth} broke in May.", parser=english)
    assert written(whole.filtered()) == "engine-nn(e4,x4) of-in(e5,x4,x6) wealth-nn(e6,x6)"
    assert "break-vb" in written(whole.whole().filtered())


def test_conllu_with_contractions_and_several_sentences():
    parses = conllu(
        "1 Sí sí INTJ 0 root; 2 . . PUNCT 1 punct",
        "1 Cayó caer VERB 0 root; 2-3 al _ _ _ _; 2 a a ADP 4 case; 3 el el DET 4 det;"
        "4 abismo abismo NOUN 1 obl",
        "1 Бремя бремя NOUN 3 nsubj; 2 налогов налог NOUN 1 nmod; 3 тяжело тяжёлый ADJ 0 root",
    )
    parser = Parser(treebank=parses.replace("\n", "\r\n"))
    spanish = form("Sí.\r\n Cayó  al [abismo]", "es", parser)
    assert written(spanish) == "caer-vb(e2,u0,u1,u2) a-in(e3,e2,x5) abismo-nn(e5,x5)"
    assert [(t.start, t.end) for t in spanish.tokens.values()] == [(6, 10), (12, 14), (15, 21)]
    russian = "бремя-nn(e0,x0) налог-nn(e1,x1) of-in(e3,x0,x1) тяжелый-adj(e2,x0)"
    assert written(form("Бремя налогов тяжело", "ru", parser)) == russian
    with pytest.raises(MappingError, match="no parse of this sentence: Otra"):
        form("Otra frase", "es", parser)


@pytest.mark.parametrize("parses", ["a\tb\tc", "plain words", "1\tx", conllu("1 a a NOUN 9 obj")])
def test_bad_conllu_is_refused(parses):
    with pytest.raises(MappingError, match="CoNLL-U"):
        Parser(treebank=parses)


def test_without_a_parser_lemmas_are_linked_by_adjacency():
    assert written(form("Los impuestos caen en pozos", "es")) == (
        "impuesto-word(e1,x1) caer-word(e2,x2) pozo-word(e4,x4) next(e6,x1,x2) en-in(e3,x2,x4)"
    )
    assert written(form("Qapla' batlh", "tlh")).startswith("qapla-word(e0,x0)")


@pytest.mark.parametrize(
    "spellings",
    [
        ("می\u200cبلعد", "میبلعد", "مي بلعد", "می\u200cبلعـد"),
        ("مالیات\u200cها", "ماليات ها", "مالیاتها", "مالیات"),
        ("کشتی", "كشتي", "کِشتی"),
    ],
)
def test_persian_spellings_give_one_form(spellings):
    assert len({written(form(spelling, "fa")) for spelling in spellings}) == 1


@given(st.text(max_size=40), st.sampled_from(["en", "fa"]))
def test_unparsed_tokens_keep_their_offsets(text, lang):
    assert all(text[t.start : t.end] == t.text for t in unparsed_tokens(text, lang))


TAGS = ["NOUN", "VERB", "AUX", "ADJ", "ADP", "PRON", "NUM", "ADV", "CCONJ"]
RELATIONS = "conj nsubj xcomp amod acl case cc attr prep pobj nummod neg nmod poss compound"
words = st.tuples(
    st.sampled_from(["or", "if", "who", "a (b)", "x;y:z"]),
    st.sampled_from(TAGS),
    st.none() | st.integers(0, 5),
    st.sampled_from(RELATIONS.split()),
)


@given(st.lists(words, min_size=6, max_size=6))
def test_any_parse_gives_literals_that_an_axiom_can_hold(rows):
    literals = literals_of([Token(0, 1, word, word, *grammar) for word, *grammar in rows])
    side = tuple(each._replace(word=None) for each in literals)
    if side:
        assert syntax.read_axiom(syntax.write_axiom(Axiom(side, side))).observed == side
