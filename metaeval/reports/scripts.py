"""Users' text among the report's English, whichever way it runs."""

import regex

CONTROL = regex.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")  # no format prints these
LEFTWARD = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]"
END_OF_NAME = regex.compile(rf"(?<={LEFTWARD}\p{{M}}*)(?=[,;:] | [/(])")


def printable(text: str) -> str:
    return CONTROL.sub("", text)


def in_english(text: str) -> str:
    """A mark after a Farsi name keeps it from drawing the next number or name to its left."""
    return END_OF_NAME.sub("\N{LEFT-TO-RIGHT MARK}", printable(text))
