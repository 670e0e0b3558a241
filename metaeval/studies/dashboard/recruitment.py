"""The page that says where raters come from, and its buttons."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from metaeval.addresses import full_url, public_url
from metaeval.errors import InputError
from metaeval.jobs.lifecycle import live_queues
from metaeval.paging import page_of
from metaeval.studies.dashboard.actions import button, posted_source, save
from metaeval.studies.dashboard.option_forms import options_form
from metaeval.studies.models import ProlificStudy, Study
from metaeval.studies.options import MAX_PLACES, Platform
from metaeval.studies.platforms import invitations, mturk, raters_link
from metaeval.studies.prolific import connection, spending, syncing

PAGE = "study-recruitment"


def recruitment_page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    form = options_form("recruitment", study.recruitment, request.POST or None)
    if form.is_valid() and save(request, study, form, "options are", recruitment=form.cleaned_data):
        return redirect(PAGE, study_id)
    context = {"study": study, "form": form, "link": raters_link(study, request), "obstacle": ""}
    try:
        public_url()
    except InputError as error:
        context["obstacle"] = str(error) if study.recruitment.platform.is_crowd else ""
    details = _details(request, study, is_public=not context["obstacle"])
    return render(request, "studies/recruitment.html", context | details)


def _details(request: HttpRequest, study: Study, *, is_public: bool) -> dict[str, Any]:
    match study.recruitment.platform:
        case Platform.INVITATION:
            page = page_of(request, study.invitations.all())
            paths = {each.participant: invitations.invitation_path(study, each) for each in page}
            return {
                "page": page,
                "links": {k: full_url(path, request) for k, path in paths.items()},
            }
        case Platform.MTURK:
            return {"question": mturk.external_question(study) if is_public else ""}
        case Platform.PROLIFIC:
            return {
                "twin": ProlificStudy.objects.filter(study=study).first(),
                "has_token": study.token_path.exists(),
                "has_worker": "cpu" in live_queues(),
                "places": connection.places_needed(study),
            }
    return {}


@button(PAGE)
def invite(request: HttpRequest, study: Study) -> str:
    if "revoke" in request.POST:
        invitations.revoke(study, request.POST.getlist("revoke"))
        return "That link no longer works."
    invited = invitations.invite(study, request.POST.get("names", "").splitlines())
    return f"Invited: {len(invited):,}. Send each person their own link."


@button("study-pay")
def import_mturk_results(request: HttpRequest, study: Study) -> str:
    found = mturk.import_results(study, posted_source(request))
    return f"The file lists {found['raters']:,} of the raters, and {found['strangers']:,} others."


@sensitive_post_parameters("token")
@button(PAGE)
def prolific(request: HttpRequest, study: Study, action: str) -> str | HttpResponse:
    form, places = request.POST, _places(request)
    match action:
        case "connect":
            connection.connect(study, form.get("token", ""), form.get("remote_id", ""))
            return "The token is stored."
        case "forget":
            connection.forget_token(study)
            return "The token is deleted."
        case "draft":
            connection.create_draft(study, places)
            return "The draft is on Prolific. Add any filters there, then publish it."
        case "sync":
            syncing.sync(study)
            return "The study is in line with Prolific."
    if confirmation := form.get("confirmation"):
        by = request.user.get_username()
        sent = spending.confirm(study, action, confirmation, by=by, places=places)
        return f"Sent to Prolific: {sent.summary}"
    offer = spending.make_offer(study, action, places)
    return render(request, "studies/confirm.html", {"study": study, "offer": offer})


def _places(request: HttpRequest) -> int | None:
    typed = request.POST.get("places", "").strip()
    if typed and not (typed.isdecimal() and len(typed) < 9 and 1 <= int(typed) <= MAX_PLACES):
        raise InputError(f"The number of places must lie between 1 and {MAX_PLACES:,}.")
    return int(typed) if typed else None
