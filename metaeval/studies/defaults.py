"""The wording of a metaphor study. The criteria follow Yu and Wan (2019), section 4.4."""

from typing import Any

from metaeval.studies.criteria import Criterion, dump_criteria

TITLE = "Rate short texts"

CONSENT = """\
You are invited to rate short texts for a research study. Some of them may have been written by \
a computer.

We store your participant ID, your answers and the times at which you gave them, but not your IP \
address. Results may be published, and ratings may be shared without your ID.

Taking part is voluntary. You can stop at any time by closing this page. To have your answers \
deleted, use the link at the foot of any later page."""

INSTRUCTIONS = """\
Each item has one or more texts, in random order. Read them, then score each text on every \
criterion below.

Where an item has several texts, compare them with one another. Two texts may get the same score. \
We want your own judgement, so do not use any tool to answer."""


def metaphor_criteria() -> Any:
    readability = Criterion(
        name="readability",
        question="Is it fluent and grammatical?",
        guidance="Compare the item's sentences. Give higher scores to those that read more "
        "smoothly and keep to the rules of grammar.",
        labels={1: "hard to read", 5: "fully fluent"},
    )
    creativity = Criterion(
        name="creativity",
        question="Is it original?",
        guidance="Compare the item's sentences. Give higher scores to those that are more "
        "inventive and stand out from everyday wording.",
        labels={1: "commonplace", 5: "very original"},
    )
    verb = Criterion(
        name="meta-v",
        question="Is the verb used as a metaphor? Give 1 if the sentence lacks it.",
        guidance="Compare how the item's sentences use the verb named above them, in any of its "
        "forms. A literal use tends to have the verb's basic, plain meaning: something physical, "
        "that you could see, hear or touch. A metaphorical use tends to be abstract, less exact "
        "and often unexpected, and may borrow an image from another part of life. Give 1 to a "
        "sentence that lacks the verb. Where no verb is named, judge the least literal verb of "
        "the sentence.",
        labels={1: "clearly literal", 5: "clearly metaphorical"},
    )
    sentence = Criterion(
        name="meta-s",
        question="Is the whole sentence a metaphor?",
        guidance="Judge each sentence by itself, and pick the level that describes it best.",
        labels={
            1: "not a metaphor at all",
            2: "pathetic metaphor",
            3: "not-so-bad metaphor",
            4: "interesting metaphor",
            5: "gold metaphor",
        },
    )
    return dump_criteria([readability, creativity, verb, sentence])
