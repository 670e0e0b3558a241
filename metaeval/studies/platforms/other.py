"""Any crowd platform that sends a worker's ID and takes a code."""

from dataclasses import replace
from urllib.parse import quote

from django.http import QueryDict

from metaeval.studies.models import Rater, Study
from metaeval.studies.platforms.link import Ending, OpenLink, Refusal, Visitor, WayBack, id_in


class OtherPlatform(OpenLink):
    may_be_framed = True

    def query(self, study: Study) -> str:
        return f"?{study.recruitment.id_parameter}="

    def identify(self, study: Study, query: QueryDict) -> Visitor | Refusal:
        participant = id_in(query, study.recruitment.id_parameter, "participant")
        return Visitor(participant) if participant else Refusal.NO_ID

    def code(self, study: Study, rater: Rater) -> str:
        return study.recruitment.shared_code or rater.code

    def way_back(
        self, study: Study, visitor: Visitor, rater: Rater | None, ending: Ending
    ) -> WayBack:
        way = super().way_back(study, visitor, rater, ending)
        url = study.recruitment.return_url.replace("{code}", way.code)
        url = url.replace("{id}", quote(visitor.participant, safe=""))
        return replace(way, url=url) if way.code else way
