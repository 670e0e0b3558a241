"""A mapping and its proof as plain data, ready for JSON or a page."""

from typing import Any

from kb_mapping.extraction import Finding, findings_in
from kb_mapping.grounding import Step
from kb_mapping.logic import Side
from kb_mapping.mapper import Mapping
from kb_mapping.schemas import Casting
from kb_mapping.syntax import write_axiom

MOST_CANDIDATES = 10


def describe(mapping: Mapping) -> dict[str, Any]:
    answer, best = mapping.answer, mapping.best
    return {
        "source": answer.source.concept if answer else None,
        "target": answer.target.concept if answer else None,
        "confidence": best.confidence if best else 0.0,
        "explanation": _explanation(mapping),
        "roles": [_role(mapping, casting) for casting in mapping.castings] if answer else [],
        "proof": _proof(mapping),
    }


def _proof(mapping: Mapping) -> dict[str, Any]:
    found = mapping.interpretation
    return {
        "logical_form": [str(node.literal) for node in found.nodes if not node.step],
        "steps": [_step(mapping, step) for step in found.steps],
        "role_steps": [_step(mapping, casting.step) for casting in mapping.castings],
        "equalities": [list(pair) for pair in found.equalities],
        "cost": found.cost,
        "optimal": found.is_optimal,
        "pairs": [
            {
                "source": each.source.concept,
                "target": each.target.concept,
                "source_words": _offsets(mapping, each.source.node.words),
                "target_words": _offsets(mapping, each.target.node.words),
                "link": each.link,
                "score": each.score,
                "confidence": each.confidence,
            }
            for each in mapping.candidates[:MOST_CANDIDATES]
        ],
    }


def _role(mapping: Mapping, casting: Casting) -> dict[str, Any]:
    filler = _words(mapping, casting.words)
    return {"role": casting.role, "filler": filler, "is_target": casting.is_target}


def _words(mapping: Mapping, words: frozenset[int]) -> str:
    return " ".join(mapping.form.tokens[word].text for word in sorted(words))


def _step(mapping: Mapping, step: Step) -> dict[str, Any]:
    best = mapping.best
    chosen = [finding.node for finding in (best.source, best.target)] if best else []
    return {
        "words": _offsets(mapping, step.assumed[0].words),
        "explains": [str(node.literal) for node in step.matched],
        "axiom": write_axiom(step.axiom),
        "axiom_id": step.axiom.id,
        "origin": str(step.axiom.origin),
        "basis": step.axiom.basis,
        "assumes": [
            {
                "literal": str(node.literal),
                "cost": node.cost,
                "side": str(node.literal.concept[0]) if node.literal.concept else None,
                "chosen": node in chosen,
            }
            for node in step.assumed
        ],
    }


def _offsets(mapping: Mapping, words: frozenset[int]) -> list[list[int]]:
    tokens = (mapping.form.tokens[word] for word in sorted(words))
    return [[token.start, token.end] for token in tokens]


def _explanation(mapping: Mapping) -> str:
    best, found = mapping.best, mapping.interpretation
    if best is None:
        missing = [side for side in Side if not findings_in(found, mapping.form, side)]
        lines = [f"No axiom leads to a {side} concept." for side in missing]
        lines = lines or ["The same words give the source and the target."]
    else:
        lines = [_reason(mapping, finding) for finding in (best.source, best.target)]
        if mapping.answer:
            roles = (_role(mapping, casting) for casting in mapping.castings)
            lines += ["“{filler}” has the role {role}.".format_map(role) for role in roles]
        else:
            lines.append(
                f"The confidence, {best.measured_confidence:.3f}, is under the threshold of "
                f"{mapping.threshold:.3f}, so there is no answer."
            )
    if not found.is_optimal:
        lines.append("The search was cut short, so a cheaper proof may exist.")
    return " ".join(lines)


def _reason(mapping: Mapping, finding: Finding) -> str:
    axiom = finding.axiom
    words = _words(mapping, finding.node.words)
    basis = f" ({axiom.basis})" if axiom.basis else ""
    return f"“{words}” gives the {finding.side} {finding.concept} by a {axiom.origin} axiom{basis}."
