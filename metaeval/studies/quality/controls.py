"""Which practice, qualification and check items a rater meets, and whether they pass them."""

import random
from itertools import chain, zip_longest

from django.db.models import Sum

from metaeval.studies.assignment import lease_end
from metaeval.studies.criteria import Criterion
from metaeval.studies.evening import FIXES, habits_of
from metaeval.studies.models import (
    ATTENTION,
    TRAINING,
    Control,
    ControlKind,
    Item,
    Rater,
    Study,
    Task,
    TaskState,
)

QUALIFICATION_TRIES = 2  # as Prolific asks of comprehension checks
EVERY_CRITERION = ""


def next_training(study: Study, rater: Rater) -> Control | None:
    done = rater.tasks.filter(state=TaskState.ANSWERED, control__isnull=False).values("control")
    # By their names, practice comes before qualification.
    return (
        study.controls.filter(kind__in=TRAINING).exclude(pk__in=done).order_by("kind", "pk").first()
    )


def checks_for(study: Study, chance: random.Random) -> list[Control]:
    """One rater's checks. Attention and gold take turns, so all raters get as many of each."""
    checks = list(study.controls.exclude(kind__in=TRAINING))
    chance.shuffle(checks)
    attention = [check for check in checks if check.kind in ATTENTION]
    gold = [check for check in checks if check.kind == ControlKind.GOLD]
    chosen = list(filter(None, chain(*zip_longest(attention, gold))))[: study.check_count]
    chance.shuffle(chosen)
    return chosen


def checks_each(study: Study) -> tuple[int, int]:
    """How many attention checks and gold items each rater gets."""
    checks = checks_for(study, random.Random()) if study.check_count else []
    gold = sum(check.kind == ControlKind.GOLD for check in checks)
    return len(checks) - gold, gold


def owes_checks(study: Study, rater: Rater) -> bool:
    return rater.checks < study.check_count and rater.answers > 0 and not rater.finished_at


def next_check(study: Study, rater: Rater) -> Control:
    return checks_for(study, random.Random(rater.code))[rater.checks]


def check_is_due(study: Study, rater: Rater) -> bool:
    """Each check falls at a point of its own stretch of the work, which differs by rater."""
    point = rater.checks + random.Random(f"{rater.code} {rater.checks}").random()
    items = study.batches.aggregate(n=Sum("item_count"))["n"]
    return bool(rater.answers > point * min(study.items_per_rater, items) / study.check_count)


def hold_control(study: Study, rater: Rater, control: Control) -> Task:
    held = {"state": TaskState.HELD, "held_until": lease_end(study)}
    new = held | {"study": study, "rows": shuffled_texts(study, control, random.Random())}
    return Task.objects.update_or_create(held, new, rater=rater, control=control)[0]


def shuffled_texts(study: Study, control: Control, chance: random.Random) -> list[list[str]]:
    """Rows for a task: the texts with known answers, and others up to an item's usual number."""
    known = [at for at, text in enumerate(control.texts) if text["accepted"]]
    others = [at for at in range(len(control.texts)) if at not in known]
    shown = known + others[: max(0, len(usual_item(study).outputs) - len(known))]
    chance.shuffle(shown)
    return [[str(at)] for at in shown]


def usual_item(study: Study) -> Item:
    """One of the study's first items, with the commonest number of texts."""
    first = _first_items(study)
    return sorted(first, key=lambda item: len(item.outputs))[len(first) // 2]


def _first_items(study: Study) -> list[Item]:
    return list(study.items.order_by("pk")[:9])


def as_item(study: Study, control: Control) -> Item:
    """An unsaved item in the language and the form of the real ones."""
    usual = usual_item(study)
    texts = {str(at): text["text"] for at, text in enumerate(control.texts)}
    fixes = [] if usual.keep_form else [FIXES[name] for name in usual.batch.fixes]
    # A habit that all systems share needs no fix, but a check that lacked it would stand out.
    habits = habits_of([text for item in _first_items(study) for text in item.shown.values()])
    for fix in (*fixes, *habits):
        texts = {at: fix(text) for at, text in texts.items()}
    verb = {"verb": control.verb, "verb_forms": control.verb_forms} if usual.verb else {}
    return Item(language=usual.language, prompt=control.prompt, outputs=texts, **verb)


def accepted_range(text: dict, scale: Criterion) -> range | None:
    ends = text["accepted"].get(scale.name) or text["accepted"].get(EVERY_CRITERION)
    return range(ends[0], ends[1] + 1) if ends else None


def texts_of(task: Task) -> list[dict]:
    """A control's texts, in the order of the task's rows."""
    assert task.control is not None
    return [task.control.texts[int(at)] for (at,) in task.rows]


def passes(task: Task, scales: list[Criterion]) -> bool:
    return all(
        (accepted := accepted_range(text, scale)) is None or score in accepted
        for text, scores in zip(texts_of(task), task.scores, strict=True)
        for scale, score in zip(scales, scores, strict=True)
    )
