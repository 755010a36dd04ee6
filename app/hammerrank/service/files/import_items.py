"""Which of a question's items each name in a file means, and adding those that it lacks."""

import numpy as np
from sqlalchemy import Connection

from hammerrank.formats import Reading
from hammerrank.formats.items import NO_ITEM
from hammerrank.option_names import option
from hammerrank.service.catalogue import item_details
from hammerrank.service.catalogue.items import NewItems, distinct_names, unknown_item
from hammerrank.service.files import archived_items
from hammerrank.settings import Settings
from hammerrank.store import items
from hammerrank.store.items import DORMANT, Item, Items, Status
from hammerrank.store.questions import Question


class ImportedItems:
    """Call `reserve` when the import begins, and `publish` in its last transaction."""

    def __init__(self, reading: Reading, known: Items | None, settings: Settings) -> None:
        """`known` are the question's items. They are needed only if it exists and the file has merges."""
        self._reading, self._settings = reading, settings
        self._details = archived_items.read_details(reading, settings)
        self.applied_merges = {
            item: target
            for item, target in reading.merges.items()
            if known is not None and not known.find(reading.names[item])
        }
        """A question keeps its own merges. Votes for a merged item that it lacks go to the target."""
        self.ids = np.zeros(0, np.int64)
        """The question's item for each of the file's names."""
        self.added: list[Item] = []

    def reserve(self, connection: Connection, question: Question, may_add: bool) -> list[str]:
        """Keeps ids for the file's new names. Returns all names, by the question's ids."""
        known = self._known = items.load(connection, question)
        status: Status = "pending" if question.write_ins == "review" and not may_add else "shown"
        new = NewItems(known, status, self._settings, "write-in")
        archive, names = self._reading.archive, self._reading.names
        if archive is None:
            names = distinct_names(known, names, self._settings)
        self.ids = np.full(len(names), NO_ITEM)
        for number, name in enumerate(names):
            if number in self.applied_merges:
                continue
            if question.write_ins == "off" and not may_add and not new.find(name):
                raise unknown_item(known, name, f"To add it, import with {option('add_items', True)}.")
            self.ids[number] = (new.find(name) or new.add(name, self._unshown_status(number))).id
        placed = self.ids[self.ids != NO_ITEM]
        if len(np.unique(placed)) < len(placed):
            distinct_names(known, names, self._settings)  # it names the two that are one item here
        self.added = new.rows
        reserved = [item._replace(status="reserved") for item in self.added if item.id >= len(known)]
        items.save(connection, question, reserved)
        return known.names + [item.name for item in reserved]

    def _unshown_status(self, number: int) -> Status | None:
        declared = self._reading.archive["items"] if self._reading.archive else []
        status = declared[number].get("status", "shown") if number < len(declared) else "shown"
        if status == "shown":
            return None
        return "pending" if status == "pending" else "hidden"

    def are_more_than_write_ins(self, question: Question) -> bool:
        """Whether it adds an item that the question's voters could not have, or not in that state."""
        write_in_status = {"open": "shown", "review": "pending"}.get(question.write_ins)
        described = {int(self.ids[number]) for number in self._details}
        for item in self.added:
            shared = self._known.of_topic.find(item.name)
            if shared and shared.status == "hidden" and write_in_status:
                continue  # it stays hidden, as it would for a voter
            if item.status != write_in_status or item.id in described:
                return True
        return False

    def publish(self, connection: Connection, question: Question) -> list[int]:
        """Returns the ids of the added items. One that the topic has already keeps its status and details."""
        known = items.load(connection, question).unmerged
        shared = known.of_topic.all
        details = {int(self.ids[number]): one for number, one in self._details.items()}
        new, joined = [], []
        for item in self.added:
            if known.all[item.id].status not in DORMANT:
                continue  # a write-in, or another question of this import, has added it meanwhile
            if shared[item.id].status in ("reserved", "withdrawn"):  # so no other question has it
                new.append(details[item.id].applied_to(item) if item.id in details else item)
            elif item.status != "hidden" or shared[item.id].status == "hidden":
                joined.append(shared[item.id]._replace(status=item.status))
        items.save(connection, question, new)
        if described := [details[item.id] for item in new if item.id in details]:
            parts = (part for one in described for part in (one.description, one.link, one.picture))
            item_details.store(connection, question, parts)
        if joined:
            items.save_own(connection, question, joined)
            items.revise(connection, question)
        return [item.id for item in (*new, *joined)]
