"""Prolific as raters meet it: its URL parameters, and a code for each way that their work ends."""

from django.http import QueryDict

from metaeval.studies.assignment import find_rater
from metaeval.studies.models import ProlificStudy, Rater, Study
from metaeval.studies.platforms.link import Ending, OpenLink, Refusal, Visitor, WayBack, id_in
from metaeval.studies.platforms.prolific_client import Client, ProlificError

PARAMETERS = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc="


class Prolific(OpenLink):
    def query(self, study: Study) -> str:
        return f"?{PARAMETERS}"

    def identify(self, study: Study, query: QueryDict) -> Visitor | Refusal:
        visitor = Visitor(id_in(query, "PROLIFIC_PID", "participant"), id_in(query, "SESSION_ID"))
        twin = ProlificStudy.objects.filter(study=study).exclude(remote_id="").first()
        if twin is None:
            return visitor if visitor.participant else Refusal.NO_ID
        if not visitor.participant:
            return Refusal.NOT_FROM_PLATFORM
        rater = find_rater(study, visitor.participant)
        if rater and rater.submission == visitor.submission:
            return visitor
        try:
            is_theirs = Client(twin, hurried=True).find_submission(*visitor[:2]) is not None
        except ProlificError:
            # Its trouble must not cost a newcomer their place: the next sync checks them.
            is_theirs = rater is None
        return visitor if is_theirs else Refusal.NOT_FROM_PLATFORM

    def code(self, study: Study, rater: Rater) -> str:
        return study.recruitment.completed_code

    def way_back(
        self, study: Study, visitor: Visitor, rater: Rater | None, ending: Ending
    ) -> WayBack:
        code = study.recruitment.codes[ending]
        return WayBack(code, COMPLETION_URL + code)
