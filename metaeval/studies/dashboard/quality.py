"""The page that sets quality control up."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from metaeval.formats.sources import ENCODINGS
from metaeval.studies import editing
from metaeval.studies.dashboard import option_forms
from metaeval.studies.dashboard.actions import button, posted_source, save
from metaeval.studies.dashboard.forms import plan_form
from metaeval.studies.models import Study
from metaeval.studies.quality import setup
from metaeval.studies.quality.control_tables import giveaways
from metaeval.studies.quality.controls import checks_each

PAGE = "study-quality"


def quality_page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    posted = {request.POST.get("part"): request.POST}
    form = option_forms.options_form("quality", study.quality, posted.get("quality"))
    initial = [option_forms.question_initial(question) for question in study.quality.questions]
    questions = option_forms.QuestionFormSet(posted.get("quality"), initial=initial)
    if form.is_valid() and questions.is_valid():
        quality = form.cleaned_data | {"questions": option_forms.typed_questions(questions)}
        if save(request, study, form, "questions and options are", quality=quality):
            return redirect(PAGE, study_id)
    rules = option_forms.options_form("exclusion", study.exclusion, posted.get("plan"))
    plan = plan_form(study, posted.get("plan"))
    if rules.is_valid() and plan.is_valid():
        fixed = plan.cleaned_data | {"exclusion": rules.cleaned_data}
        if save(request, study, rules, "plan is", **fixed):
            return redirect(PAGE, study_id)
    context = {
        "study": study,
        "form": form,
        "questions": questions,
        "rules": rules,
        "plan": plan,
        "controls": list(study.controls.all()),
        "each": checks_each(study),
        "giveaways": giveaways(study),
        "obstacle": editing.obstacle_to_rewording(study),
        "encodings": ENCODINGS,
    }
    return render(request, "studies/quality.html", context)


@button(PAGE)
def set_controls(request: HttpRequest, study: Study) -> str:
    match request.POST.get("use"):
        case "metaphor":
            controls = setup.use_metaphor_controls(study)
        case "none":
            controls = editing.set_controls(study, [])
        case _:
            controls = setup.import_controls(study, posted_source(request))
    return f"Practice, qualification and check items: {len(controls):,}."
