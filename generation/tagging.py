"""`word.v` marks from spaCy's tagger."""

from collections.abc import Iterable, Iterator
from typing import Any

from generation.text import as_verb, normalise

# Telling these from main verbs needs a parser, which would triple the time.
AUXILIARIES = {
    *("be", "am", "is", "are", "was", "were", "been", "being"),
    *("have", "has", "had", "having", "do", "does", "did"),
}


def tag_verbs(sentences: Iterable[list[str]], nlp: Any) -> Iterator[list[str]]:
    """Normalised tokens with their verbs marked. `nlp` is an English spaCy pipeline."""
    from spacy.tokens import Doc

    unneeded = [name for name in nlp.pipe_names if name not in ("tok2vec", "transformer", "tagger")]
    documents = (Doc(nlp.vocab, words=tokens) for tokens in sentences)
    for document in nlp.pipe(documents, batch_size=64, disable=unneeded):
        words = normalise([token.text for token in document])
        yield [
            as_verb(word)
            if token.tag_.startswith("VB") and word.isalpha() and word not in AUXILIARIES
            else word
            for token, word in zip(document, words, strict=True)
        ]
