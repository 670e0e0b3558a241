"""Finding metaphors with a fine-tuned encoder. Training and tagging run on a bare GPU host."""
