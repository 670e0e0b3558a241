"""Metaphor generation after Yu and Wan (2019). docs/generation.md shows its use as a library."""
