"""Metaphors from a pretrained causal language model, with no corpus and no training."""
