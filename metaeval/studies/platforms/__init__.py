"""Where raters come from, and how they get back: one module a platform."""

from django.http import HttpRequest

from metaeval.addresses import full_url
from metaeval.studies.models import Study
from metaeval.studies.options import Platform
from metaeval.studies.platforms.invitations import Invitations
from metaeval.studies.platforms.link import OpenLink
from metaeval.studies.platforms.mturk import MechanicalTurk
from metaeval.studies.platforms.other import OtherPlatform
from metaeval.studies.platforms.prolific import Prolific

PLATFORMS: dict[str, OpenLink] = {
    Platform.LINK: OpenLink(),
    Platform.INVITATION: Invitations(),
    Platform.PROLIFIC: Prolific(),
    Platform.MTURK: MechanicalTurk(),
    Platform.OTHER: OtherPlatform(),
}


def platform_of(name: str) -> OpenLink:
    return PLATFORMS[name]


def raters_link(study: Study, request: HttpRequest | None = None) -> str:
    """With the parameters that the study's platform fills in."""
    platform = platform_of(study.recruitment.platform)
    return full_url(study.raters_path, request) + platform.query(study)
