"""From the names in votes to item ids, with any write-ins that they bring."""

from hammerrank.errors import LimitExceeded
from hammerrank.service.catalogue.items import NewItems, distinct_names, unknown_item
from hammerrank.service.voting.submissions import Vote
from hammerrank.settings import Settings
from hammerrank.store import vote_text
from hammerrank.store.items import Item, Items
from hammerrank.store.questions import Question


class Resolver:
    """For one submission. It stores nothing, so a submission that is refused leaves no item behind."""

    def __init__(self, question: Question, items: Items, settings: Settings, is_trusted: bool) -> None:
        self._question, self._items, self._settings, self._is_trusted = question, items, settings, is_trusted
        self.write_ins = NewItems(items, "pending" if question.write_ins == "review" else "shown", settings)

    def stored_ranking(self, vote: Vote) -> str:
        spellings, ids = vote.spellings(), self._items.ids
        distinct = set(spellings)
        if len(distinct) < len(spellings) or not ids.keys() >= distinct:
            names = distinct_names(self._items, spellings, self._settings)
            ids = dict(zip(spellings, map(self._id_of, names), strict=True))
        return vote_text.encode(
            [
                ids[place] if isinstance(place, str) else [ids[name] for name in place]
                for place in vote.ranking
            ]
        )

    def _id_of(self, name: str) -> int:
        return (self.write_ins.find(name) or self._write_in(name)).id

    def _write_in(self, name: str) -> Item:
        if self._question.write_ins == "off":
            raise unknown_item(self._items, name, "This question takes no write-ins.")
        most = self._settings.max_visitor_new_items
        if not self._is_trusted and len(self.write_ins.rows) >= most:
            raise LimitExceeded(
                "too_many_write_ins", f"A visitor's vote adds at most max_visitor_new_items, {most}."
            )
        return self.write_ins.add(name)
