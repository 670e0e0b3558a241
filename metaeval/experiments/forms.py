from django import forms

from metaeval.corpora.models import complete_corpora

SIZES = [
    ("demo", "Demo: a few minutes, to see the chain work"),
    ("small", "Small: under an hour on a laptop"),
    ("paper", "Paper: the paper's size, for a GPU"),
]
MAX_SEED = 2**31 - 1
LABELLED = complete_corpora().filter(label_count__gt=0)


class RunForm(forms.Form):
    name = forms.CharField(max_length=100)
    corpus = forms.ModelChoiceField(complete_corpora().filter(label_count=0), empty_label=None)
    size = forms.ChoiceField(choices=SIZES, initial="small", widget=forms.RadioSelect)
    gold = forms.ModelChoiceField(
        LABELLED,
        label="Gold metaphors",
        required=False,
        empty_label="(none)",
        help_text="Optional. The training sample favours their verbs.",
    )
    verbs = forms.CharField(
        required=False, help_text="Optional. More verb forms to favour, such as: devoured melts"
    )
    epsilon = forms.FloatField(
        initial=0.6,
        min_value=-1,
        max_value=1,
        help_text="A verb and its fit word are a pair if their similarity is at most this.",
    )
    seed = forms.IntegerField(initial=0, min_value=0, max_value=MAX_SEED)

    def clean_verbs(self) -> list[str]:
        return str(self.cleaned_data["verbs"]).replace(",", " ").split()


class PairForm(forms.Form):
    verb = forms.CharField(max_length=100, help_text="In the form to write, such as: devoured")
    fit = forms.CharField(
        label="Fit word",
        max_length=100,
        required=False,
        help_text="What it should mean, such as: enjoy. If empty, it comes from the corpus.",
    )


class GoldStudyForm(forms.Form):
    name = forms.CharField(label="Name of the study", max_length=100)
    gold = forms.ModelChoiceField(LABELLED, label="Gold metaphors", empty_label=None)
    items = forms.IntegerField(initial=80, min_value=1, max_value=10_000)
    raters_per_item = forms.IntegerField(initial=5, min_value=1, max_value=1000)
    seed = forms.IntegerField(initial=0, min_value=0, max_value=MAX_SEED)
    pretrained = forms.BooleanField(
        label="Add the pretrained model as a seventh system",
        required=False,
        help_text="It takes a few seconds an item on a processor, and is downloaded on first use.",
    )
