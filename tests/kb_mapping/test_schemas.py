import pytest

from kb_mapping import scoring, syntax, training
from kb_mapping.learning import Example
from kb_mapping.logic import Side
from kb_mapping.mapper import Mapper
from kb_mapping.proofs import describe
from kb_mapping.schemas import fillings_of
from kb_mapping.spelling import sentence_key
from tests.kb_mapping.sentences import form, marked

WRITTEN = """
(B (=> (^ (S#PHYSICAL_HARM e :0.3) (R#THREAT x e :0.3) (R#THREATENED y e :0.3)) (crush-vb e x y u)))
(B (=> (TS#DEMOCRACY e :0.9) (democracy-nn e x)))
"""
EXPECTED = {
    "{Democracy} [crushes] our dreams": [("Democracy", "THREAT"), ("dreams", "THREATENED")],
    "Corruption has [crushed] {democracy}": [("democracy", "THREATENED"), ("Corruption", "THREAT")],
    "{Democracy} was [crushed] by greed": [("Democracy", "THREATENED"), ("greed", "THREAT")],
}


@pytest.fixture(params=["written", "learned"])
def mapper(request, english):
    if request.param == "written":
        return Mapper(lambda lang: syntax.read(WRITTEN).axioms)
    examples = []
    for pattern, roles in (
        ("{Democracy} [hurts] people", ["THREAT"]),
        ("Lies have [wounded] {democracy}", ["THREATENED"]),
        ("They [crushed] {democracy}", []),
    ):
        whole = form(pattern, parser=english)
        fillings = fillings_of(whole, [(role, marked(pattern).target_span) for role in roles])
        concepts = {Side.SOURCE: ["PHYSICAL_HARM"], Side.TARGET: ["DEMOCRACY"]}
        examples.append(Example(sentence_key(pattern), whole.filtered(), concepts, fillings))
    return training.learn(examples, None).mapper


def test_roles_follow_who_does_what_to_whom(mapper, english):
    mappings = list(mapper.map(form(pattern, parser=english) for pattern in EXPECTED))
    found = [[(r["filler"], r["role"]) for r in describe(each)["roles"]] for each in mappings]
    assert found == list(EXPECTED.values())
    scores = scoring.score_roles(mappings, [["THREAT"], ["THREATENED", "SIDE"], ["AID"]], "THREAT")
    assert (scores["accuracy"]["value"], scores["baseline"]["value"]) == (2 / 3, 1 / 3)
