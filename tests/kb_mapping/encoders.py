"""A tiny encoder with random weights, and made-up, model-labelled Spanish for it to learn."""

from itertools import product

from kb_mapping.detection.examples import Example
from tests.kb_mapping.sentences import marked

METAPHORS, LITERALS = ("pozo", "guerra", "laberinto"), ("cifra", "causa", "lista")
TOPICS = ("pobreza", "impuestos")
FRAMES = ("el [{}] de la {}", "hoy hay un [{}] de {}", "[{}] de {} aquí", "la {1} es un [{0}]")


def examples():
    made = []
    for word, topic, frame in product(METAPHORS + LITERALS, TOPICS, FRAMES):
        one = marked(frame.format(word, topic), "es")
        made.append(Example("es", one.text, one.source_span, word in METAPHORS))
    return made


def save_encoder(folder, kind="bert", **sizes):
    import torch
    import transformers

    words = sorted({word for example in examples() for word in example.text.split()})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *words]
    numbered = {word: number for number, word in enumerate(vocabulary)}
    transformers.BertTokenizer(vocab=numbered, strip_accents=False).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2} | sizes
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(vocabulary), intermediate_size=32, pad_token_id=0, **sizes
    )
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    model.get_input_embeddings().weight.data *= 20  # so that a word outweighs its position
    model.save_pretrained(folder)
    return str(folder)
