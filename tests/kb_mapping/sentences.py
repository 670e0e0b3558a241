import re
from types import SimpleNamespace

from kb_mapping.forms import forms_of
from kb_mapping.parsing import Parser


def marked(pattern, lang="en"):
    """A sentence from text with its [source] and {target} in brackets."""
    spans = {}
    for role, brackets in (("source", "[]"), ("target", "{}")):
        alone = re.sub(r"[{}]" if role == "source" else r"[][]", "", pattern)
        start, end = map(alone.find, brackets)
        spans[f"{role}_span"] = (start, end - 1) if start >= 0 else None
    return SimpleNamespace(lang=lang, text=re.sub(r"[][{}]", "", pattern), **spans)


def form(pattern, lang="en", parser=None):
    return next(forms_of([marked(pattern, lang)], parser or Parser()))
