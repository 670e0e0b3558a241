"""All the English that the generator is given. It is the same for every verb."""

FIGURATIVE = """Metaphors from novels

Guilt gnawed at the old soldier.
Bureaucracy often smothers a good idea.
Their marriage was unravelling thread by thread.
Memory had stitched the lost years together.
Suspicion began to curdle their friendship.
Her courage shrivelled under his stare.
Flattery can unbolt the hardest heart.
Rivalry simmered beneath their polite smiles.
"""
LITERAL = """Plain facts

He chopped the wood with an axe.
She rinsed the cups in the sink.
The dog trotted across the yard.
"""

# Things that cannot be touched. A verb of the body or of matter is never literally true of them.
SINGULAR = """Grief, Fear, Hope, Anger, Doubt, Shame, Joy, Love, Envy, Pride, Greed, Panic, Despair,
Jealousy, Loneliness, Curiosity, Ambition, Desire, Regret, Boredom, Hatred, Resentment, Worry,
Time, Fate, Death, Luck, History, Old age, Sleep, Silence, Poverty, Debt, Inflation, Corruption,
Fame, Power, Success, Failure, Gossip, Poetry, Reason, Faith, Justice, Tyranny,
Opportunity, Her mind, Her heart, Her imagination, Her patience, Her confidence, Her kindness,
Her sorrow, Her enthusiasm, His conscience, His temper, His career, His reputation, His ego,
His wit, His rage, His resolve, The past, Their friendship, Their love, The truth, The idea,
The news, The scandal, The economy, The war, The future, The night, The conversation,
The argument, The crisis, The revolution, The rumor, The lie"""
PLURAL = """Her words, Her thoughts, Her dreams, His hopes, His lies, His doubts, Memories, Rumors,
Questions, Ideas, Prices, Taxes, The years"""

# What goes before each form of a verb so that it reads as one, after a singular and after a plural.
LINKS = {
    "take": (["began to", "can"], ["began to", "can"]),
    "takes": (["often", "slowly"], []),
    "took": ([""], [""]),
    "taken": (["had"], ["had"]),
    "taking": (["was"], ["were"]),
}


def openings(form: str) -> list[str]:
    """Every left context for a verb that is inflected like this form of `take`."""
    return [
        f"{subject.strip()} {link}".strip()
        for subjects, links in zip((SINGULAR, PLURAL), LINKS[form], strict=True)
        for subject in subjects.split(",")
        for link in links
    ]


def literal_context(form: str) -> str:
    return f"{LITERAL}He {LINKS[form][0][0]}".strip()


def reported(opening: str) -> str:
    """Only a whole clause reads well after this, where a heading or a caption does not."""
    return f"She wrote that {opening[0].lower()}{opening[1:]}"
