"""Which columns of an outputs table hold what."""

from collections import Counter

from msgspec import Struct

from metaeval.errors import InputError
from metaeval.formats.tables import column_key

# The first name of each role is the documented one; the others are common enough to accept.
ROLE_NAMES = {
    "item": ("item", "item_id", "id"),
    "system": ("system", "system_name", "system_id", "model"),
    "text": ("text", "output", "sentence", "response", "generation", "prediction"),
    "prompt": ("prompt",),
    "verb": ("verb",),
}
KNOWN_NAMES = [name for names in ROLE_NAMES.values() for name in names]
NEVER_SYSTEMS = {
    *("id", "itemid", "index", "source", "src", "input", "context", "date", "seed", "score"),
    *("note", "notes", "comment", "comments", "remark", "remarks"),
}


class Columns(Struct, forbid_unknown_fields=True):
    """Column names by role. A table has `system` and `text`, or else one column per system."""

    item: str = ""
    system: str = ""
    text: str = ""
    prompt: str = ""
    verb: str = ""
    systems: list[str] = []

    def used(self) -> list[str]:
        names = [self.item, self.system, self.text, self.prompt, self.verb, *self.systems]
        return [name for name in names if name]


def guess_columns(header: list[str], chosen: Columns | None = None) -> Columns:
    """Fill in by their names the columns that the user has not `chosen`."""
    chosen = chosen or Columns()
    taken = set(map(column_key, chosen.used()))
    free = {column_key(name): name for name in header if column_key(name) not in taken}
    found = {
        role: getattr(chosen, role)
        or next((free[k] for k in map(column_key, names) if k in free), "")
        for role, names in ROLE_NAMES.items()
    }
    columns = Columns(**found, systems=chosen.systems)
    if chosen.systems:
        columns.system, columns.text = chosen.system, chosen.text
        return columns
    # One column called `model` or `output` may be a system; one called `text` is not.
    explicit = chosen.system or chosen.text or "system" in free or "text" in free
    if not explicit and not (columns.system and columns.text):
        columns.system = columns.text = ""
        others = [name for name in header if name and name not in columns.used()]
        columns.systems = [name for name in others if column_key(name) not in NEVER_SYSTEMS]
    return columns


def locate_columns(header: list[str], columns: Columns) -> dict[str, int]:
    """The position of each used column, after checking that the choice describes a table."""
    present = list_columns(header)
    if columns.systems and (columns.system or columns.text):
        raise InputError("Choose either a system and a text column, or one column per system.")
    for role in ("item",) if columns.systems else ("item", "system", "text"):
        if not getattr(columns, role):
            raise InputError(
                f"No column holds the {role}. Name one '{role}', or match it. {present}"
            )
    return find_columns(header, columns.used())


def list_columns(header: list[str]) -> str:
    return f"The file's columns are: {', '.join(filter(None, header))}."


def find_columns(header: list[str], names: list[str]) -> dict[str, int]:
    """The position of each name, which must stand for a column of its own."""
    positions = {}
    for name in names:
        matches = [at for at, cell in enumerate(header) if column_key(cell) == column_key(name)]
        if not matches:
            raise InputError(f"There is no column '{name}'. {list_columns(header)}")
        if len(matches) > 1:
            raise InputError(f"{len(matches)} columns are named '{name}'. Rename all but one.")
        positions[name] = matches[0]
    at, uses = Counter(positions[name] for name in names).most_common(1)[0]
    if uses > 1:
        raise InputError(f"The column '{header[at]}' is matched more than once.")
    return positions
