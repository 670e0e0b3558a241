"""Concepts' names, and the inventory of Gordon et al. (2015)."""

import unicodedata
from functools import lru_cache

import regex

from metaeval.errors import InputError

MAX_NAME = 100
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
PERSIAN_LETTERS = str.maketrans("يىك", "ییک")  # Arabic keyboards type the first three

PAPER_TARGETS = "BUREAUCRACY DEMOCRACY ELECTIONS GOVERNMENT POVERTY TAXATION WEALTH"
PAPER_SOURCES = """
ABYSS ACCIDENT ADDICTION ANIMAL A_GOD A_RIGHT BACKWARD_MOVEMENT BARRIER BLOOD_STREAM BODY_OF_WATER
BUILDING BUSINESS CLOTHING COMPETITION CONFINEMENT CONTAINER CONTAMINATION CRIME CROP DARKNESS
DISEASE DOWNWARD_MOVEMENT EMOTION_EXPERIENCER ENERGY ENSLAVEMENT FABRIC FACTORY FAMILY FIRE FOOD
FORCEFUL_EXTRACTION FORWARD_MOVEMENT GAME HAZARDOUS_GEOGRAPHIC_FEATURE HIGH_LOCATION HUMAN_BODY
JOURNEY LEADER LIFE_STAGE LIGHT LOW_LOCATION MACHINE MAZE MEDICINE MONSTER MORAL_DUTY MOVEMENT
NATURAL_PHYSICAL_FORCE OBESITY PARASITE PATHWAY PHYSICAL_BURDEN PHYSICAL_HARM PHYSICAL_LOCATION
PLANT PORTAL PROTECTION RESOURCE RULE_ENFORCER SCIENCE SERVANT STRUGGLE TEMPERATURE THEFT
UPWARD_MOVEMENT VEHICLE WAR
"""
PAPER_CONCEPTS = {"source": PAPER_SOURCES.split(), "target": PAPER_TARGETS.split()}


@lru_cache(maxsize=4096)
def concept_name(typed: str) -> str:
    """`body of water` gives BODY_OF_WATER: letters, digits and `_`, so it fits in a predicate."""
    capitals = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", typed).upper())
    name = "_".join(WORD.findall(capitals.translate(PERSIAN_LETTERS)))
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(
            f"'{typed[:MAX_NAME]}' is no name for a concept: use 1 to {MAX_NAME} letters or digits."
        )
    return name
