"""What a caller may ask of opinion groups. Cheap to import."""

from typing import Literal, get_args

from hammerrank.engine.rules import require_choice, require_whole

GroupMethod = Literal["mixture", "ukkonen", "levenshtein", "kendall"]

MAX_GROUPS = 10


def check_settings(method: str, k: int | None, seed: int = 0) -> None:
    require_choice("method", method, get_args(GroupMethod))
    if k is not None:
        require_whole("k", k, 1, MAX_GROUPS)
    require_whole("seed", seed, 0)
