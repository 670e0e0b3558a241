"""A JSON column that holds a group of options."""

from typing import Any

import msgspec
from django.db import models


class OptionsField(models.JSONField):
    """One column for a whole group, as every rater's request loads the study's row."""

    def __init__(self, group: type[msgspec.Struct], **options: Any) -> None:
        self.group = group
        options["default"] = group
        super().__init__(**options)

    def deconstruct(self) -> Any:
        name, path, _, options = super().deconstruct()
        del options["default"]
        return name, path, [self.group], options

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return msgspec.json.decode(value, type=self.group)

    def get_prep_value(self, value: Any) -> Any:
        return msgspec.to_builtins(value)

    def value_to_string(self, obj: Any) -> Any:
        return self.get_prep_value(self.value_from_object(obj))  # for dumpdata

    def validate(self, value: Any, model_instance: Any) -> None:
        """`options.changed` has checked it."""
