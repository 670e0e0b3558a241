"""The dashboard's forms. They read what was typed; `editing` decides what is allowed."""

import re
from typing import Any

from django import forms

from metaeval.formats.columns import Columns
from metaeval.formats.sources import ENCODINGS
from metaeval.studies.criteria import MAX_CRITERIA, Criterion
from metaeval.studies.editing import SETTINGS, system_names
from metaeval.studies.importing import ImportOptions
from metaeval.studies.models import Study

LABEL_LINE = re.compile(r"\s*([-+]?\d{1,3})(?:\s*[=:)]\s*|\.?\s+(?:-\s+)?)([^\s=].*)")


def study_form(*names: str) -> type[forms.Form]:
    """A plain form with the model's labels and limits, which never writes to a study itself."""
    return type("StudyForm", (forms.Form,), forms.fields_for_model(Study, names))


NewStudyForm = study_form("name", "raters_per_item", "items_per_rater")
SettingsForm = study_form(*SETTINGS)
WordingForm = study_form("title", "consent", "instructions", "layout")


def plan_form(study: Study, data: Any) -> forms.Form:
    def choice(names: list[str], help_text: str) -> forms.ChoiceField:
        choices = [("", "(none)"), *((name, name) for name in names)]
        return forms.ChoiceField(choices=choices, required=False, help_text=help_text)

    fields = {
        "primary_criterion": choice(
            [scale.name for scale in study.scales], "The one that decides."
        ),
        "primary_system": choice(system_names(study), "Tested against the rest."),
    }
    return type("PlanForm", (forms.Form,), fields)(data, initial=vars(study))


class UploadForm(forms.Form):
    file = forms.FileField(label="Outputs file")
    encoding = forms.ChoiceField(
        choices=ENCODINGS, required=False, help_text="Matters for text files only."
    )


class MatchForm(forms.Form):
    shape = forms.ChoiceField(
        label="The file has",
        choices=[("long", "One row for each output"), ("wide", "One column for each system")],
        widget=forms.RadioSelect,
    )
    item = forms.ChoiceField(help_text="Outputs of the same item are rated together.")
    system = forms.ChoiceField(required=False, help_text="Hidden from raters.")
    text = forms.ChoiceField(required=False, help_text="What raters score.")
    systems = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    prompt = forms.ChoiceField(required=False, help_text="Optional. Shown above the outputs.")
    verb = forms.ChoiceField(required=False, help_text="Optional. Named and highlighted.")
    language = forms.CharField(
        label="Language of the texts",
        initial="en",
        help_text="A code such as en, es, fa or ru, for the verb's forms and screen readers.",
    )

    def __init__(self, data: Any, header: list[str], guess: Columns) -> None:
        initial = {role: getattr(guess, role) for role in Columns.__struct_fields__}
        super().__init__(data, initial=initial | {"shape": "wide" if guess.systems else "long"})
        names = [(name, name) for name in dict.fromkeys(header) if name]
        for role in Columns.__struct_fields__:
            none = [] if role == "systems" else [("", "(none)")]
            self.fields[role].choices = none + names  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.cleaned_data.get("shape") == "wide" and not self.cleaned_data.get("systems"):
            self.add_error("systems", "Tick the columns that hold the systems' outputs.")

    def options(self, encoding: str) -> ImportOptions:
        chosen = self.cleaned_data
        roles = ["item", "prompt", "verb"]
        roles += ["systems"] if chosen["shape"] == "wide" else ["system", "text"]
        columns = Columns(**{role: chosen[role] for role in roles})
        return ImportOptions(
            columns, guess_columns=False, encoding=encoding, language=chosen["language"]
        )


class CriterionForm(forms.Form):
    name = forms.CharField(max_length=60, help_text="Heads its column and names it in reports.")
    question = forms.CharField(required=False, help_text="Shown on every item.")
    lowest = forms.IntegerField(initial=1)
    highest = forms.IntegerField(initial=5)
    labels = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text="One a line, such as: 1 = hard to read",
    )
    guidance = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 5}), help_text="Shown in the instructions."
    )

    def clean_labels(self) -> dict[str, str]:
        labels = {}
        for line in filter(str.strip, self.cleaned_data["labels"].splitlines()):
            match = LABEL_LINE.fullmatch(line.rstrip())
            if not match:
                raise forms.ValidationError(f"'{line}' is not a score followed by its label.")
            labels[str(int(match[1]))] = match[2]
        return labels

    def clean_guidance(self) -> str:
        return str(self.cleaned_data["guidance"]).replace("\r\n", "\n")


CriteriaFormSet = forms.formset_factory(
    CriterionForm, extra=1, can_delete=True, can_delete_extra=False, max_num=MAX_CRITERIA
)


def criterion_initial(criterion: Criterion) -> dict[str, Any]:
    fields = {name: getattr(criterion, name) for name in Criterion.__struct_fields__}
    return fields | {"labels": "\n".join(f"{n} = {text}" for n, text in criterion.labels.items())}


def typed_criteria(formset: Any) -> list[dict[str, Any]]:
    return [
        {name: form.cleaned_data[name] for name in Criterion.__struct_fields__}
        for form in formset
        if form.cleaned_data and not form.cleaned_data.get("DELETE")
    ]
