"""Pages and buttons that change a study."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from metaeval.errors import InputError
from metaeval.studies import editing
from metaeval.studies.dashboard import forms
from metaeval.studies.dashboard.actions import button, save
from metaeval.studies.models import Batch, Study


def settings_page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    form = forms.SettingsForm(request.POST or None, initial=vars(study))
    if form.is_valid() and save(request, study, form, "settings are", **form.cleaned_data):
        return redirect("study", study_id)
    context = {"study": study, "form": form, "deletable": editing.is_deletable(study)}
    return render(
        request, "studies/settings.html", context | {"systems": len(editing.system_names(study))}
    )


def wording_page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    form = forms.WordingForm(request.POST or None, initial=vars(study))
    initial = [forms.criterion_initial(criterion) for criterion in study.scales]
    criteria = forms.CriteriaFormSet(request.POST or None, initial=initial)
    if form.is_valid() and criteria.is_valid():
        wording = form.cleaned_data | {"criteria": forms.typed_criteria(criteria)}
        if save(request, study, form, "wording is", **wording):
            return redirect("study-wording", study_id)
    context = {"study": study, "form": form, "criteria": criteria}
    obstacle = editing.obstacle_to_rewording(study)
    return render(request, "studies/wording.html", context | {"obstacle": obstacle})


@button("study")
def set_state(request: HttpRequest, study: Study) -> str:
    editing.update_study(study, state=request.POST.get("state", ""))
    return ""


@require_POST
def set_form(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    try:
        editing.set_keep_form(batch, request.POST.get("keep_form") == "yes")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("study", batch.study_id)


@button("study")
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    editing.delete_study(study)
    messages.success(request, f"Deleted {study.name}.")
    return redirect("studies")
