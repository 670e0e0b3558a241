class InputError(ValueError):
    """Something the user can put right. Pages, the API and commands show the message as it is."""
