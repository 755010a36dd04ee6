"""The address of an item's page."""

import re
from urllib.parse import quote

LONGEST_NAME = 60

# The signs that tell C, C++ and C# apart are kept, and so are all scripts.
_words_in = re.compile(r"[a-z0-9+#\u00c0-\u1fff\u3040-\ud7ff]+").findall


def item_path(topic: str, item_id: int, name: str) -> str:
    """The id finds the item, so a link outlives a renaming. The name is there for people."""
    words = "-".join(_words_in(name.lower()))[:LONGEST_NAME]
    last_step = f"{item_id}-{words}".rstrip("-")
    return f"/topics/{topic}/items/{quote(last_step, safe='+')}"


def id_in(last_step: str) -> int | None:
    """The item's id in the last step of its address, whatever name follows it."""
    found = re.fullmatch(r"([0-9]{1,9})(-.*)?", last_step)
    return int(found[1]) if found else None
