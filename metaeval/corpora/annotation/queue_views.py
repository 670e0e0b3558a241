"""The annotators' pages."""

from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from metaeval.accounts.confinement import open_to_annotators
from metaeval.corpora.annotation import queueing
from metaeval.corpora.annotation.answers import own_opinion
from metaeval.corpora.annotation.display import marked
from metaeval.corpora.annotation.inventory import offered_concepts
from metaeval.corpora.annotation.outcomes import opinions_of
from metaeval.corpora.models import ClaimState
from metaeval.paging import page_of


@open_to_annotators
def queue(request: HttpRequest) -> HttpResponse:
    workload = queueing.workload(cast(User, request.user))
    return render(request, "annotation/queue.html", {"workload": workload})


@open_to_annotators
def editor(request: HttpRequest, set_id: int, number: int | None = None) -> HttpResponse:
    """The page's script fetches the sentences, so that going on to the next loads no page."""
    user = cast(User, request.user)
    found = get_object_or_404(queueing.sets_of(user), pk=set_id)
    context = {
        "set": found,
        "number": number,
        "answered": queueing.claims_of(user.pk, set_id).filter(state=ClaimState.ANSWERED).count(),
        "concepts": list(offered_concepts().values("side", "name", "description")),
    }
    return render(request, "annotation/annotate.html", context)


@open_to_annotators
def own_answers(request: HttpRequest, set_id: int) -> HttpResponse:
    user = cast(User, request.user)
    found = get_object_or_404(queueing.sets_of(user), pk=set_id)
    page = page_of(request, queueing.claims_of(user.pk, set_id))
    opinions = opinions_of([claim.passage_id for claim in page])
    own = {claim.pk: own_opinion(opinions[claim.passage_id], user.pk) for claim in page}
    context = {"set": found, "page": page, "own": own, "marked": marked}
    return render(request, "annotation/own_answers.html", context)
