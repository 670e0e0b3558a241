class MappingError(ValueError):
    """Something the user can put right, in words meant for them."""
