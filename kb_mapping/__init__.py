"""Metaphor mapping by weighted abduction, after Gordon et al. (2015)."""
