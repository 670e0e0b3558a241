"""spaCy's English model, fetched on first need since it is not on PyPI."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from django.conf import settings
from filelock import FileLock

from metaeval.errors import InputError

MODEL = "en_core_web_sm"


def english_model() -> Path:
    if settings.SPACY_MODEL:
        return _model_in(Path(settings.SPACY_MODEL))
    return fetched_model(settings.HOME)


def fetched_model(home: Path) -> Path:
    with FileLock(home / f"{MODEL}.lock"):
        if not (home / MODEL).exists():
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                _download(Path(scratch) / "download")
                _model_in(Path(scratch)).rename(home / MODEL)
    return home / MODEL


def _download(folder: Path) -> None:
    command = [
        sys.executable,
        "-m",
        "spacy",
        "download",
        MODEL,
        "--no-deps",
        "--target",
        str(folder),
    ]
    if conda := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None):
        command = [conda, "create", "--yes", "--quiet", "--prefix", str(folder), "--no-deps"]
        command += ["--override-channels", "--channel", "conda-forge", f"spacy-model-{MODEL}"]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise InputError(
            f"spaCy's model {MODEL} could not be downloaded. Get it another way, and name its "
            f"folder in METAEVAL_SPACY_MODEL. The download said: {done.stderr.strip()[-400:]}"
        )


def _model_in(folder: Path) -> Path:
    config = next(folder.rglob("config.cfg"), None)
    if config is None:
        raise InputError(f"There is no spaCy model in {folder}.")
    return config.parent
