"""The learner's defaults, for callers that must not load NumPy."""

PURITY = 0.8
PRECISION = 0.85  # of sources, for which the threshold is set
