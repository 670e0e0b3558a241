"""Forms for a study's groups of options, made from their definitions."""

from typing import Any

import msgspec
from django import forms

from metaeval.studies.options import GROUPS, Option, Platform, Question, simple_options


def options_form(group: str, current: Any, data: Any) -> forms.Form:
    fields = {option.name: _field(option) for option in simple_options(GROUPS[group])}
    return type("OptionsForm", (forms.Form,), fields)(data, initial=msgspec.to_builtins(current))


def _field(option: Option) -> forms.Field:
    about: dict[str, Any] = {"label": option.title, "help_text": option.description}
    if option.kind is Platform:
        return forms.ChoiceField(choices=[(each.value, each.label) for each in Platform], **about)
    if option.kind is bool:
        return forms.BooleanField(required=False, **about)
    if option.kind is int:
        return forms.IntegerField(min_value=0, **about)
    if option.kind is str:
        return forms.CharField(required=False, **about)
    return forms.DecimalField(min_value=0, decimal_places=2, required=not option.optional, **about)


class QuestionForm(forms.Form):
    text = forms.CharField(label="Question", max_length=500)
    choices = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3}), help_text="One a line. None: free text."
    )
    accepted = forms.CharField(
        label="Choices that may take part",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One a line. None: it screens nobody out.",
    )


QuestionFormSet = forms.formset_factory(
    QuestionForm, extra=1, can_delete=True, can_delete_extra=False, max_num=20
)


def question_initial(question: Question) -> dict[str, str]:
    lists = {"choices": question.choices, "accepted": question.accepted}
    return {"text": question.text} | {name: "\n".join(lines) for name, lines in lists.items()}


def typed_questions(formset: Any) -> list[dict[str, Any]]:
    kept = [form.cleaned_data for form in formset if not form.cleaned_data.get("DELETE")]
    return [
        {
            "text": typed["text"],
            "choices": _lines(typed["choices"]),
            "accepted": _lines(typed["accepted"]),
        }
        for typed in kept
        if typed
    ]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
