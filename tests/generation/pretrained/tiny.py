"""Randomly initialised models, with a tokenizer learnt from the generator's own prompts."""

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from generation.pretrained import prompts

SMALLEST_REAL_MODEL = "distilbert/distilgpt2"
TEXT = [prompts.FIGURATIVE, prompts.LITERAL, prompts.SINGULAR, " devoured enjoyed melts ate"]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}


def tiny_tokenizer(kind="bytes"):
    """`bytes` marks spaces as GPT-2 does, and `pieces` as SentencePiece does."""
    tokenizer = Tokenizer(models.BPE())
    if kind == "bytes":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
    else:
        steps = [pre_tokenizers.Metaspace(), pre_tokenizers.Split(".", "isolated")]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
        tokenizer.decoder = decoders.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=900,
        special_tokens=["<s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(TEXT, trainer)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>")


def tiny_network(kind="llama", **more):
    torch.manual_seed(0)
    sizes = SIZES | {"vocab_size": 912, "bos_token_id": 0, "eos_token_id": 0} | more
    if kind in ("llama", "qwen2"):
        sizes = {"intermediate_size": 64, "num_key_value_heads": 2} | sizes
    config = AutoConfig.for_model(kind, initializer_range=0.3, **sizes)
    return AutoModelForCausalLM.from_config(config).eval()
