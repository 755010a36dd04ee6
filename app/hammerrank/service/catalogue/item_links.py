"""What a link to a topic's item leads to, though it may since have been renamed, hidden or merged."""

from contextlib import suppress

from hammerrank.errors import InvalidInput
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_topic
from hammerrank.service.catalogue.item_editing import ItemReport, reports
from hammerrank.service.catalogue.items import shown_id
from hammerrank.service.runtime.context import Context
from hammerrank.store import items, questions
from hammerrank.store.items import Item
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic


def shown_items(context: Context, caller: Caller, slug: str) -> list[Item]:
    with context.database.read() as connection:
        return items.load(connection, open_topic(connection, caller, "read", slug)).shown


def linked_item(context: Context, caller: Caller, slug: str, item_id: int) -> ItemReport | None:
    """The item as the topic shows it, or as a question that keeps it does, or what it was merged into."""
    with context.database.read() as connection:
        topic = open_topic(connection, caller, "read", slug)
        shared = items.load(connection, topic)
        if item_id >= len(shared):
            return None
        own = questions.of_topic(connection, topic.topic_id)
        owners: list[Topic | Question] = [topic, *(one for one in own if policy.may_see_results(caller, one))]
        for wanted in (item_id, shared.counted_as(shared.all[item_id]).id):
            for owner in owners:
                known = items.load(connection, owner)
                if known.all[wanted].status == "shown":
                    return reports(connection, owner, known, [known.all[wanted]])[0]
    return None


def present_names(context: Context, caller: Caller, slug: str, spellings: list[str]) -> list[str]:
    """What these items are called now. One that the topic does not show is left out."""
    with context.database.read() as connection:
        known = items.load(connection, open_topic(connection, caller, "read", slug))
    names = []
    for spelling in spellings:
        with suppress(InvalidInput):
            names.append(known.names[shown_id(known, spelling, context.settings)])
    return names
