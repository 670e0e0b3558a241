"""The six systems, and which pairs each can serve. Needs vocabularies only, not torch."""

from collections.abc import Mapping

from generation.text import as_verb, bare, is_verb
from generation.vocabulary import Vocabulary

TRAININGS = ("normal", "constrained", "metaphor", "sense")
NORMAL, POS_CONSTRAINED, FIT_WORD = "Normal", "POS constrained", "Fit Word"
METAPHOR_BASED, UNCOMMON_SENSE, JOINT = "Metaphor Based", "Uncommon Sense", "Adjustable Joint"
TRAINING_OF = {
    NORMAL: "normal",
    POS_CONSTRAINED: "constrained",
    FIT_WORD: "constrained",
    METAPHOR_BASED: "metaphor",
    UNCOMMON_SENSE: "sense",
    JOINT: "constrained",
}
SYSTEMS = tuple(TRAINING_OF)
MIN_VERB_COUNT = 3


class Coverage:
    def __init__(self, vocabularies: Mapping[str, Vocabulary]) -> None:
        """By training. Any may be left out, with the systems that need it."""
        self.vocabularies = vocabularies
        # A vocabulary has the commonest first, so the last sense of each verb is its rarest.
        senses = vocabularies["sense"].tokens if "sense" in vocabularies else []
        self.rarest_sense = {bare(t): t for t in senses if t[-1].isdigit() and is_verb(t)}

    def knows(self, verb: str) -> bool:
        """Whether the POS-constrained model can start from it."""
        return self.vocabularies["constrained"].count(as_verb(verb)) >= MIN_VERB_COUNT

    def inputs(self, system: str, verb: str, fit: str) -> tuple[str, ...]:
        """The tokens that the system starts from."""
        if system == UNCOMMON_SENSE:
            return (self.rarest_sense[verb],)
        words = {FIT_WORD: (fit,), JOINT: (verb, fit)}.get(system, (verb,))
        return tuple(map(as_verb, words))

    def obstacle(self, verb: str, fit: str, systems: tuple[str, ...] = SYSTEMS) -> str:
        """Why one of the systems cannot write for this pair; empty if all can."""
        for system in systems:
            if system == UNCOMMON_SENSE and verb not in self.rarest_sense:
                return f"no sense of '{verb}' occurs more than 9 times in the training sentences"
            for token in self.inputs(system, verb, fit):
                if token == as_verb(""):
                    return f"the corpus gave no usable fit word for '{verb}'"
                if self.vocabularies[TRAINING_OF[system]].count(token) < MIN_VERB_COUNT:
                    corpus = "metaphor corpus" if system == METAPHOR_BASED else "training sentences"
                    return f"'{bare(token)}' is unknown or too rare as a verb in the {corpus}"
        return ""
