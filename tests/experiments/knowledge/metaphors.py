"""Made-up, model-labelled metaphors. Spanish needs no parser, so they are quick."""

import json

from tests.kb_mapping.sentences import marked

TRAINING = [
    ("El [pozo] de la {pobreza}", "ABYSS", "POVERTY"),
    ("Hay [pozos] de {pobreza} <b>aquí</b>", "ABYSS", "POVERTY"),
    ("La [guerra] contra los {impuestos}", "WAR", "TAXATION"),
    ("Un [laberinto] de {impuestos}", "MAZE", "TAXATION"),
    ("El [golpe] de los {impuestos}", "PHYSICAL_HARM", "TAXATION"),
    ("Otro [golpe] a la {pobreza}", "WAR", "POVERTY"),
]
TEST = [
    ("el [pozo] de la {pobreza}.", "ABYSS", "POVERTY"),  # learned from, in another form
    ("Un [pozo] de {impuestos}", "ABYSS", "TAXATION"),
    ("La [guerra] a la {pobreza}", "STRUGGLE", "POVERTY"),
    ("La [plaga] de la {pobreza}", "DISEASE", "POVERTY"),
    ("El [peso] de los {impuestos}", "PHYSICAL_BURDEN", "TAXATION"),
]
MANUAL = "(B (name plague) (=> (S#DISEASE e :0.9) (plaga-nn e x)))\n(B (=> (broken)))\n"


def json_lines(rows):
    records = (
        vars(marked(text, "es")) | {"id": f"m{n}", "source_concepts": [s], "target_concepts": [t]}
        for n, (text, s, t) in enumerate(rows)
    )
    return "".join(json.dumps(record) + "\n" for record in records)
