"""A question's anchor: the item whose Elo rating is fixed. It goes by name, so it can precede its item."""

import json
from typing import Annotated

from pydantic import Field
from sqlalchemy import Connection

from hammerrank.analysis.ranking import Anchor
from hammerrank.engine.rules import MOST_ELO
from hammerrank.names import single_spaced
from hammerrank.service.catalogue.items import unknown_item
from hammerrank.service.runtime.fields import Line, Request
from hammerrank.store import items, questions, topics
from hammerrank.store.items import Item, Items
from hammerrank.store.questions import Question


class GivenAnchor(Request):
    item: Line
    elo: Annotated[float, Field(ge=-MOST_ELO, le=MOST_ELO, strict=True)]


def as_column(anchor: Anchor | None) -> str | None:
    return json.dumps(anchor, ensure_ascii=False, sort_keys=True) if anchor else None


def require_known(connection: Connection, question: Question) -> None:
    """Refuses an anchor that names none of the question's items, unless it has none yet."""
    anchor, known = question.given_anchor, items.load(connection, question)
    if anchor and known.active and known.find(single_spaced(anchor["item"])) is None:
        raise unknown_item(known, anchor["item"], "The anchor must be one.")


def follow_rename(connection: Connection, topic_id: int, old: Item) -> None:
    """Gives the item's new name to each anchor on it, since another item may take the old one."""
    for question in questions.of_topic(connection, topic_id):
        if question.anchor:
            follow_item(connection, question, old)
    topic = topics.by_id(connection, topic_id)
    if renamed := _renamed(topic.settings.get("anchor"), items.load(connection, topic), old):
        topics.change(connection, topic_id, settings=topic.settings | {"anchor": renamed})


def follow_item(connection: Connection, question: Question, old: Item) -> None:
    """Does so for one question. `old` is the item as that question had it."""
    if renamed := _renamed(question.given_anchor, items.load(connection, question), old):
        questions.revise(connection, question, anchor=as_column(renamed))


def anchored_item(connection: Connection, question: Question) -> Item | None:
    anchor = question.given_anchor
    return items.load(connection, question).now_named(single_spaced(anchor["item"])) if anchor else None


def _renamed(anchor: Anchor | None, known: Items, old: Item) -> Anchor | None:
    if anchor is None or known.names[old.id] == old.name:
        return None
    was_on_item = known.key(single_spaced(anchor["item"])) == known.key(old.name)
    return {"item": known.names[old.id], "elo": anchor["elo"]} if was_on_item else None
