"""What each of the admin's pages shows of a topic or a question."""

from typing import NamedTuple

from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import Owner
from hammerrank.service.catalogue import etags
from hammerrank.service.catalogue.item_editing import ItemReport, list_items
from hammerrank.service.catalogue.questions import QuestionReport, get_question
from hammerrank.service.catalogue.topics import TopicReport, get_topic
from hammerrank.service.runtime.context import Context


class Overview(NamedTuple):
    subject: TopicReport | QuestionReport
    items: list[ItemReport]
    etag: str


def overview(context: Context, caller: Caller, owner: Owner) -> Overview:
    etag = etags.read(context, caller, owner)
    read = get_topic if owner.kind == "topics" else get_question
    return Overview(read(context, caller, owner.slug), list_items(context, caller, owner), etag)
