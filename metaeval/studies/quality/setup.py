"""Giving a study its practice, qualification and check items."""

from importlib.resources import files

import msgspec
from django.db import transaction

from metaeval.errors import InputError
from metaeval.formats.sources import Source
from metaeval.studies.editing import set_controls, update_study
from metaeval.studies.models import Control, Study
from metaeval.studies.options import Question
from metaeval.studies.quality.control_tables import read_controls
from metaeval.studies.quality.controls import usual_item

FIRST_LANGUAGE = Question("Is English your first language?", ["Yes", "No"], accepted=["Yes"])


def import_controls(study: Study, source: Source) -> list[Control]:
    """They replace the study's earlier ones."""
    return set_controls(study, read_controls(study, source))


@transaction.atomic
def use_metaphor_controls(study: Study) -> list[Control]:
    """Also screens for native speakers of English, as Yu and Wan (2019) did."""
    if not {"readability", "meta-v"} <= {scale.name for scale in study.scales}:
        raise InputError("The ready-made items need the criteria readability and meta-v.")
    with files("metaeval.studies.quality").joinpath("metaphor.csv").open("rb") as file:
        controls = read_controls(study, Source(file, "metaphor.csv"))
    if not usual_item(study).prompt:  # theirs are only there to look the part
        for control in controls:
            control.prompt = ""
    set_controls(study, controls)
    if FIRST_LANGUAGE.text not in [question.text for question in study.quality.questions]:
        questions = msgspec.to_builtins([*study.quality.questions, FIRST_LANGUAGE])
        update_study(study, quality={"questions": questions})
    return controls
