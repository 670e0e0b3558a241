import random

GOLD = """term\tsense\tsentence\tclass\tconfidence
devour\t-\tShe <b>devoured</b> the Novel\tmetaphorical\t0.9
devour\t-\tThe flames <b>devoured</b> the house.\tmetaphorical\t0.8
consume\t-\tEnvy <b>consumed</b> him.\tmetaphorical\t1
enjoy\t-\tThe town <b>enjoyed</b> peace.\tmetaphorical\t0.6
eat\t-\tWe <b>ate</b> bread.\tliteral\t1
zorp\t-\tGrief <b>zorped</b> him.\tmetaphorical\t1
"""
VERBS = [
    "devoured",
    "enjoyed",
    "ate",
    "consumed",
    "destroyed",
    "ruined",
    "used",
    "loved",
    "painted",
]


def made_up_corpus(count):
    chance = random.Random(0)
    people = ["farmer", "teacher", "king", "child", "sailor", "doctor", "wolf", "crowd"]
    things = ["bread", "novel", "house", "garden", "fish", "boat", "apple", "letter"]
    times = ["morning", "evening", "spring", "winter", "city", "dark"]
    return "".join(
        "The {} {} the {} in the {}.\n".format(*map(chance.choice, (people, VERBS, things, times)))
        for _ in range(count)
    )
