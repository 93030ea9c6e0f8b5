"""Bringing a record of an earlier format version up to date as it is read. The file stays as it is."""

from collections.abc import Callable
from typing import Any

type Fields = dict[str, Any]


def _from_version_1(fields: Fields) -> Fields:
    """Add the conditions. Methods without the shared pre-training settings shared only the width."""
    settings = fields.get("settings", {})
    keys = ["width"]
    if "pretrain_steps" in settings:
        keys += ["batch_size", "pretrain_epochs", "pretrain_steps"]
    conditions = {"data": fields["data"], "budget": fields["budget"]}
    return fields | {"conditions": conditions | {key: settings[key] for key in keys if key in settings}}


MIGRATIONS: dict[int, Callable[[Fields], Fields]] = {1: _from_version_1}  # by the version that each reads
