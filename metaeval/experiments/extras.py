from importlib.util import find_spec

from metaeval.errors import InputError


def require_models(*modules: str, purpose: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(
            f'{purpose} needs the `models` extra. In the checkout, run: pip install ".[models]"'
        )
