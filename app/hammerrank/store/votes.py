"""Raw votes, the truth that every count can be rebuilt from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Executable,
    Text,
    and_,
    bindparam,
    case,
    delete,
    false,
    func,
    literal,
    literal_column,
    or_,
    select,
    text,
    update,
)
from sqlalchemy import insert as insert_into

from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import MILLION, amount
from hammerrank.store import bulk, journal
from hammerrank.store.journal import VoteMove
from hammerrank.store.questions import Question
from hammerrank.store.tables import (
    EXCLUDED,
    IS_EXCLUDED,
    IS_SHARE,
    USES_NETWORK_QUOTA,
    change_conflicts,
    imports,
    questions,
    votes,
)
from hammerrank.subset import Subset
from hammerrank.tags import as_substring
from hammerrank.times import IMPORT_SOURCES, NO_TIME

Status = Literal["counted", "replaced", "retracted", "excluded", "held"]
"""A vote's status as users see it."""
ArchivedStatus = Literal[Status, "excluded-held"]

STANDING = ("counted", "held", *EXCLUDED)
"""A vote that its voter has not taken back, and that a new one would replace."""

REPLACED_BY_IMPORT = {status: f"replaced-{status}" for status in STANDING}
"""Such a vote remembers the status that undoing the import gives it back. To users it is `replaced`."""

REPLACEABLE = (*STANDING, *REPLACED_BY_IMPORT.values())

IDS_PER_READ = 20_000


class StoredVote(NamedTuple):
    id: int
    ranking: str
    weight: int
    status: Status
    source: str
    cast_at: int
    voter: str | None = None
    address: str | None = None
    replaces: int | None = None
    import_id: int | None = None
    tags: str | None = None
    own_time: int | None = None
    write_ins: int | None = None


class VoteState(NamedTuple):
    id: int
    ranking: str
    weight: int
    status: str
    address: str | None


@dataclass(frozen=True)
class Selection:
    """A choice among a question's votes. Every field that is set must match."""

    ids: Sequence[int] | None = None
    statuses: Sequence[str] | None = None
    since: int | None = None
    until: int | None = None
    source: str | None = None
    address: str | None = None
    voter: str | None = None
    import_id: int | None = None
    id_range: range | None = None
    naming: Collection[int] | None = None
    """Items of which the vote has any, as it was cast."""
    subset: Subset | None = None

    @property
    def is_narrow(self) -> bool:
        """Whether an index finds these votes, without a pass over the question's."""
        return self.ids is not None or self.voter is not None

    def in_slices(self, question: Question, size: int = IDS_PER_READ) -> Iterator["Selection"]:
        """Splits the selection into parts that each take a short time to find, in id order."""
        if self.is_narrow or self.id_range is not None:
            return iter([self])
        starts = range(1, question.last_vote_id + 1, size)
        return (replace(self, id_range=range(start, start + size)) for start in starts)


COUNTED = Selection(statuses=["counted"])

_UNPUBLISHED = select(imports.c.id).where(imports.c.status.in_(["pending", "abandoned"]))
VISIBLE = or_(votes.c.import_id.is_(None), votes.c.import_id.not_in(_UNPUBLISHED))
# A vote from a file without times has its import's, which says nothing of when it was cast.
IS_DATED = or_(votes.c.source.not_in(IMPORT_SOURCES), votes.c.own_time.is_not(None))


def _is_of(question_id: object) -> ColumnElement[bool]:
    """The `+ 0` keeps planners off the primary key, which looks cheap for a question new to them."""
    return votes.c.question_id + literal_column("0") == question_id


def _status_under(pending_change: object) -> ColumnElement[str]:
    """Until a change is published, readers see the status from before it."""
    return case((votes.c.change_id == pending_change, votes.c.previous_status), else_=votes.c.status)


def status_in(question: Question) -> ColumnElement[str]:
    return votes.c.status if question.pending_change is None else _status_under(question.pending_change)


def _weight_in(unit: object) -> ColumnElement[int]:
    return votes.c.weight * unit + func.coalesce(votes.c.millionths, 0)


def column(question: Question, name: str) -> ColumnElement[Any]:
    """Returns a column as stored, but a weight in the question's unit. `time` is `cast_at`, or `NO_TIME`."""
    if name in ("shown_status", "archived_status"):
        status = status_in(question)
        aliases = dict.fromkeys(REPLACED_BY_IMPORT.values(), "replaced")
        if name == "shown_status":
            aliases["excluded-held"] = "excluded"
        return case(aliases, value=status, else_=status)
    if name == "time":
        return case((IS_DATED, votes.c.cast_at), else_=literal(NO_TIME, BigInteger))
    if name == "weight" and question.unit > 1:
        return _weight_in(question.unit)
    return votes.c[name]


def weight_columns(batch: Votes) -> dict[str, Sequence[object]]:
    """Returns the weights for `insert`. Only a question whose unit holds decimals may publish them."""
    if batch.unit == 1:
        return {"weight": batch.weights.tolist()}
    whole, rest = divmod(batch.weights * (MILLION // batch.unit), MILLION)
    return {"weight": whole.tolist(), "millionths": rest.tolist()}


def _shown_columns(question: Question) -> list[ColumnElement[Any]]:
    """Returns a column for each field of a `StoredVote`."""
    return [column(question, "shown_status" if name == "status" else name) for name in StoredVote._fields]


_STATUS = _status_under(bindparam("change", type_=BigInteger))
_OF_VOTERS = select(
    votes.c.voter, votes.c.id, votes.c.ranking, _weight_in(bindparam("unit")), _STATUS, votes.c.address
).where(
    votes.c.voter.in_(bindparam("voters", expanding=True)),
    _is_of(bindparam("question")),
    _STATUS.in_(REPLACEABLE),
    VISIBLE,
)
_EXCLUDED = (
    select(votes.c.voter)
    .where(
        votes.c.question_id == bindparam("question"),
        votes.c.voter.in_(bindparam("voters", expanding=True)),
        text(IS_EXCLUDED),
        VISIBLE,
    )
    .distinct()
)
_FROM_NETWORKS = (
    select(votes.c.address, func.count())
    .where(votes.c.address.in_(bindparam("addresses", expanding=True)), _is_of(bindparam("question")))
    .where(text(USES_NETWORK_QUOTA))
    .group_by(votes.c.address)
)


def stored_statuses(shown: Status) -> Sequence[str]:
    """The stored statuses that users see as this one."""
    if shown == "replaced":
        return ["replaced", *REPLACED_BY_IMPORT.values()]
    return EXCLUDED if shown == "excluded" else [shown]


def matching(question: Question, selection: Selection) -> ColumnElement[bool]:
    conditions = [
        votes.c.question_id == question.id if selection.voter is None else _is_of(question.id),
        VISIBLE,
    ]
    if selection.ids is not None:
        conditions.append(votes.c.id.in_(selection.ids))
    if selection.id_range is not None:
        conditions += [votes.c.id >= selection.id_range.start, votes.c.id < selection.id_range.stop]
    if selection.statuses is not None:
        conditions.append(status_in(question).in_(selection.statuses))
    if selection.naming is not None:
        delimited = ">" + func.replace(votes.c.ranking, "=", ">", type_=Text) + ">"
        conditions.append(or_(false(), *(delimited.contains(f">{item}>") for item in selection.naming)))
    if selection.since is not None:
        conditions.append(votes.c.cast_at >= selection.since)
    if selection.until is not None:
        conditions.append(votes.c.cast_at <= selection.until)
    for name in ("source", "address", "voter", "import_id"):
        if (value := getattr(selection, name)) is not None:
            conditions.append(votes.c[name] == value)
    if subset := selection.subset:
        conditions += _in_subset(subset)
    return and_(*conditions)


def has_shares(connection: Connection, question: Question, selection: Selection) -> bool:
    """Returns whether the weight of any of these votes is a share of wins."""
    statement = select(votes.c.id).where(text(IS_SHARE), matching(question, selection))
    return connection.scalar(statement.limit(1)) is not None


def _in_subset(subset: Subset) -> Iterator[ColumnElement[bool]]:
    for name, values in subset.tags:
        # SQLite's LIKE ignores case, and the two databases share no other search.
        without = (func.replace(votes.c.tags, as_substring(name, value), "") for value in values)
        yield or_(*(rest != votes.c.tags for rest in without))
    if subset.has_times:
        yield IS_DATED
    if subset.since is not None:
        yield votes.c.cast_at >= subset.since
    if subset.until is not None:
        yield votes.c.cast_at <= subset.until


def insert(
    connection: Connection, question: Question, columns: Mapping[str, Sequence[object]], **shared: int | str
) -> None:
    """Inserts votes. The columns are fields of `StoredVote`; `shared` holds those equal in every row."""
    bulk.insert_columns(connection, votes, columns, {"question_id": question.id, **shared})
    if columns and "import_id" not in shared:  # an import's votes take effect when it is published
        _note_cast(connection, question, columns)


def _note_cast(connection: Connection, question: Question, columns: Mapping[str, Sequence[Any]]) -> None:
    weights = defaultdict(list)
    for source, weight, replaces in zip(
        columns["source"], columns["weight"], columns["replaces"], strict=True
    ):
        weights[source, "changed" if replaces else "cast"].append(weight)
    for (source, new), own in weights.items():
        journal.of(connection).note_move(question, VoteMove("", new, source, len(own), sum(own)))


def _note_removal(connection: Connection, question: Question, selection: Selection, new: str) -> None:
    statement = select(func.count(), func.sum(column(question, "weight"))).where(
        matching(question, selection)
    )
    number, weight = connection.execute(statement).one()
    noted = journal.of(connection)
    noted.note_move(question, VoteMove("", new, noted.acting_as, number, amount(weight or 0, question.unit)))


def replaceable_votes(
    connection: Connection, question: Question, voters: Sequence[str]
) -> dict[str, list[VoteState]]:
    """Returns what a new vote of each voter would replace, oldest first."""
    found: dict[str, list[VoteState]] = {}
    for chunk in bulk.in_chunks(voters):
        parameters = {
            "question": question.id,
            "change": question.pending_change,
            "unit": question.unit,
            "voters": chunk,
        }
        for voter, *state in connection.execute(_OF_VOTERS, parameters).all():
            found.setdefault(voter, []).append(VoteState._make(state))
    return {voter: sorted(own) for voter, own in found.items()}


def excluded_voters(connection: Connection, question: Question, voters: Sequence[str]) -> set[str]:
    """Returns those of the voters who have an excluded vote, and none that counts."""
    found: set[str] = set()
    for chunk in bulk.in_chunks(voters):
        found.update(connection.scalars(_EXCLUDED, {"question": question.id, "voters": chunk}))
    return {voter for voter in found if not page(connection, question, replace(COUNTED, voter=voter), 1)}


def count_by_network(connection: Connection, question: Question, addresses: Collection[str]) -> Counter[str]:
    """Counts the votes from each address that use up its `per_network`."""
    if not addresses:
        return Counter()
    rows = connection.execute(_FROM_NETWORKS, {"question": question.id, "addresses": list(addresses)}).all()
    return Counter({row[0]: row[1] for row in rows})


class Stored(NamedTuple):
    """What one voter or one network has stored in a question, whatever became of it."""

    votes: int = 0
    write_ins: int = 0


def _stored_by(name: str, of_question: ColumnElement[bool]) -> Executable:
    totals = select(votes.c[name], func.count(), func.coalesce(func.sum(votes.c.write_ins), 0))
    among = votes.c[name].in_(bindparam("values", expanding=True))
    return totals.where(of_question, among).group_by(votes.c[name])


_STORED_BY = {
    "voter": _stored_by("voter", _is_of(bindparam("question"))),
    "address": _stored_by("address", votes.c.question_id == bindparam("question")),
}


def stored_by(
    connection: Connection, question: Question, name: Literal["voter", "address"], values: Collection[str]
) -> dict[str, Stored]:
    """Returns what each of these voters or addresses has stored. A look-up by address reads all the votes."""
    rows = connection.execute(_STORED_BY[name], {"question": question.id, "values": list(values)})
    return {value: Stored(number, write_ins) for value, number, write_ins in rows}


def page(
    connection: Connection, question: Question, selection: Selection, limit: int, before: int | None = None
) -> list[StoredVote]:
    """Returns up to `limit` of the selected votes, newest first."""
    statement = select(*_shown_columns(question)).where(matching(question, selection))
    if before is not None:
        statement = statement.where(votes.c.id < before)
    return list(map(StoredVote._make, connection.execute(statement.order_by(votes.c.id.desc()).limit(limit))))


def count(connection: Connection, question: Question, selection: Selection) -> int:
    return connection.execute(
        select(func.count()).select_from(votes).where(matching(question, selection))
    ).scalar_one()


def distinct_tags(connection: Connection, question: Question, selection: Selection) -> list[str]:
    statement = select(votes.c.tags).where(matching(question, selection), votes.c.tags.is_not(None))
    return list(connection.scalars(statement.distinct()))


def recent_tags(connection: Connection, question_ids: Collection[int], most: int) -> list[str]:
    """The distinct tags of the last `most` votes of each of these questions, whatever their status."""
    own = votes.alias()
    last_id = select(func.max(own.c.id)).where(own.c.question_id == questions.c.id).scalar_subquery()
    recent = (votes.c.question_id == questions.c.id) & (votes.c.id > last_id - most)
    statement = select(votes.c.tags).select_from(questions.outerjoin(votes, recent))
    return list(
        filter(None, connection.scalars(statement.where(questions.c.id.in_(question_ids)).distinct()))
    )


def any_is_dated(connection: Connection, question: Question, selection: Selection) -> bool:
    dated = select(votes.c.id).where(matching(question, selection), IS_DATED)
    return connection.scalar(dated.limit(1)) is not None


def mark(connection: Connection, question: Question, selection: Selection, status: Status) -> None:
    """Set the status alone; the caller changes the counts."""
    _record_conflicts(connection, question, selection)
    if status != "replaced":  # the vote that replaces it is noted instead
        _note_removal(connection, question, selection, status)
    marks = {"status": status, "change_id": None, "changed_in": question.revision + 1}
    connection.execute(update(votes).where(matching(question, selection)).values(marks))


def erase(connection: Connection, question: Question, selection: Selection) -> int:
    _record_conflicts(connection, question, selection)
    _note_removal(connection, question, selection, "erased")
    return connection.execute(delete(votes).where(matching(question, selection))).rowcount


def _record_conflicts(connection: Connection, question: Question, selection: Selection) -> None:
    """The pending change has counted these votes as its own, and must learn that they no longer are."""
    if question.pending_change is not None:
        names = change_conflicts.c.keys()
        marked = (matching(question, selection), votes.c.change_id == question.pending_change)
        connection.execute(
            insert_into(change_conflicts).from_select(
                names, select(*(column(question, name) for name in names)).where(*marked)
            )
        )


def latest_imports(
    connection: Connection, question: Question, voters: Sequence[str], among: Collection[int]
) -> dict[str, int]:
    """Maps each of these voters to the last import in `among` that has a vote of theirs."""
    if not among:
        return {}
    statement = select(votes.c.voter, func.max(votes.c.import_id)).group_by(votes.c.voter)
    statement = statement.where(_is_of(question.id), votes.c.import_id.in_(among))
    return {
        voter: import_id
        for chunk in bulk.in_chunks(voters)
        for voter, import_id in connection.execute(statement.where(votes.c.voter.in_(chunk)))
    }


def discard_range(connection: Connection, question: Question, after: int, import_id: int | None) -> None:
    """Delete the votes among the next `IDS_PER_READ` ids, all or those of one import, seen or not."""
    in_range = (votes.c.question_id == question.id, votes.c.id > after, votes.c.id <= after + IDS_PER_READ)
    statement = delete(votes).where(*in_range)
    if import_id is not None:
        statement = statement.where(votes.c.import_id == import_id)
    connection.execute(statement)


_STATUSES = (
    select(votes.c.voter, votes.c.question_id, _status_under(questions.c.pending_change).label("seen_status"))
    .join_from(votes, questions)
    .where(votes.c.voter.in_(bindparam("voters", expanding=True)), VISIBLE)
    .subquery()
)
_COUNT_STANDING = (
    select(_STATUSES, func.count()).where(_STATUSES.c.seen_status.in_(STANDING)).group_by(*_STATUSES.c)
)


def count_standing(connection: Connection, voters: Sequence[str]) -> dict[tuple[str, int], dict[str, int]]:
    """Counts these voters' standing votes by status, for each voter and question id."""
    found: dict[tuple[str, int], dict[str, int]] = defaultdict(dict)
    for chunk in bulk.in_chunks(voters):
        for voter, question_id, status, number in connection.execute(_COUNT_STANDING, {"voters": chunk}):
            found[voter, question_id][status] = number
    return found


class Trace(NamedTuple):
    slug: str
    topic_id: int
    source: str


def traces_of(connection: Connection, voter: str) -> list[Trace]:
    """Returns the questions that have votes under this id, with the sources of those votes."""
    statement = select(questions.c.slug, questions.c.topic_id, votes.c.source).join_from(votes, questions)
    statement = statement.where(votes.c.voter == voter, questions.c.slug.is_not(None), VISIBLE).distinct()
    return sorted(map(Trace._make, connection.execute(statement)))


def questions_with_addresses(connection: Connection, before: int) -> list[int]:
    old = (votes.c.address.is_not(None), votes.c.cast_at < before)
    return list(connection.scalars(select(votes.c.question_id).where(*old).distinct()))


def forget_addresses(connection: Connection, question: Question, before: int) -> bool:
    """Clears some addresses older than `before`. Returns True if there may be more."""
    old = select(votes.c.id).where(votes.c.address.is_not(None), votes.c.cast_at < before)
    some = old.where(_is_of(question.id)).limit(IDS_PER_READ)
    statement = update(votes).where(votes.c.question_id == question.id, votes.c.id.in_(some))
    return connection.execute(statement.values(address=None)).rowcount == IDS_PER_READ
