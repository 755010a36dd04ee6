"""What each `hammerrank` command does. All of them work beside a running server."""

import logging
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from hammerrank.cli.reading import open_source, with_progress
from hammerrank.errors import Conflict, InvalidInput
from hammerrank.formats.phrases import count_of
from hammerrank.formats.report_lines import report_lines
from hammerrank.service.access import addresses, credentials
from hammerrank.service.access.callers import LOCAL_ADMIN
from hammerrank.service.catalogue.deadlines import close_overdue
from hammerrank.service.files import exports, import_history, imports
from hammerrank.service.files.import_plan import ImportOptions
from hammerrank.service.files.imports import TopicOutcome
from hammerrank.service.files.question_import import ImportOutcome
from hammerrank.service.mail import smtp
from hammerrank.service.mail.letters import Letter
from hammerrank.service.runtime.context import Context
from hammerrank.service.voting import recount
from hammerrank.settings import load_settings
from hammerrank.store.database import Database
from hammerrank.store.database.backup import back_up

NEED_A_DATABASE = ("undo-import", "export", "verify")
MIGRATE_NOTHING = ("backup", "mail-test")
"""The copy taken before an upgrade must not be of a migrated database, and a test of mail uses none."""


def run(arguments: Namespace) -> int:
    """Carries out the command, and returns its exit status."""
    settings = load_settings()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hammerrank").setLevel("INFO" if arguments.command == "serve" else "WARNING")
    if arguments.command in MIGRATE_NOTHING:
        context = Context(settings, Database(settings.database_url, settings.lock_seconds))
    else:
        context = Context.open(settings, may_create=arguments.command not in NEED_A_DATABASE)
    try:
        if "slug" in arguments:
            close_overdue(context, arguments.slug)
        return COMMANDS[arguments.command](context, arguments) or 0
    finally:
        context.database.close()


def _serve(context: Context, arguments: Namespace) -> None:
    from hammerrank.cli.serve import serve  # the other commands need no web server

    serve(context, arguments.host, arguments.port, arguments.workers, arguments.demo)


def _token(context: Context, _: Namespace) -> None:
    if context.settings.admin_token:
        raise Conflict(
            "token_is_set", "HAMMERRANK_ADMIN_TOKEN sets the admin token. Change or unset that instead."
        )
    print(credentials.make_admin_token(context, replace=True))


def _import(context: Context, arguments: Namespace) -> None:
    given = {name: getattr(arguments, name, None) for name in ImportOptions.model_fields}
    given["filename"] = "".join(filter(str.isprintable, Path(arguments.file).name))[:255] or "-"
    options = ImportOptions.model_construct(**{name: one for name, one in given.items() if one is not None})
    with open_source(arguments.file) as source:
        if arguments.topic:
            topic = imports.import_topic(context, LOCAL_ADMIN, arguments.slug, source, options)
            _print_topic(topic, options.dry_run)
        else:
            _import_question(context, arguments, source, options)


def _import_question(
    context: Context, arguments: Namespace, source: BinaryIO, options: ImportOptions
) -> None:
    try:
        outcome = imports.import_file(context, LOCAL_ADMIN, arguments.slug, source, options, with_progress)
    except InvalidInput as error:
        if error.code == "ambiguous_question" and not arguments.question:
            error.message += " To import them all, add --topic."
        raise
    print(*report_lines(outcome, outcome["result"]), _where_stored(outcome, options.dry_run), sep="\n")


def _print_topic(topic: TopicOutcome, is_dry_run: bool) -> None:
    """Prints each question's report. A line that several share stands only under the first."""
    told: set[str] = set()
    for outcome in topic["questions"]:
        summary, *lines = report_lines(outcome, outcome["result"])
        lines = [line for line in lines if line not in told or line in outcome["result"]]
        told.update(lines)
        print(outcome["title"], summary, *lines, _where_stored(outcome, is_dry_run), sep="\n  ")
    where = f"the new topic {topic['topic']}" if topic["created"] else f"the topic {topic['topic']}"
    questions = count_of(len(topic["questions"]), "question")
    print(f"{questions} {'would go into' if is_dry_run else 'in'} {where}.")


def _where_stored(outcome: ImportOutcome, is_dry_run: bool) -> str:
    where = f"the new question {outcome['question']}" if outcome["created"] else outcome["question"]
    if is_dry_run:
        return f"Nothing was stored. Without --dry-run, these go into {where}."
    if outcome["id"] is None:
        return "No vote was new, so nothing was stored."
    return f"Stored in {where}, as import {outcome['id']}."


def _undo_import(context: Context, arguments: Namespace) -> None:
    import_history.undo_import(context, LOCAL_ADMIN, arguments.slug, arguments.id)
    print(f"The votes of import {arguments.id} no longer count.")


def _export(context: Context, arguments: Namespace) -> None:
    sys.stdout.buffer.writelines(exports.export_votes(context, LOCAL_ADMIN, arguments.slug, arguments.format))
    sys.stdout.flush()


def _verify(context: Context, arguments: Namespace) -> int:
    checked = wrong = 0
    for found in recount.verify(context, LOCAL_ADMIN, arguments.slug, repair=arguments.repair):
        checked += 1
        outcome = "ok"
        if found.faults:
            wrong += 1
            outcome = "; ".join([*found.faults, "repaired"] if arguments.repair else found.faults)
        print(f"{found.slug}: {found.weight:,} votes, {outcome}")
    advice = " Run hammerrank verify --repair." if wrong and not arguments.repair else ""
    print(f"{checked:,} checked, {wrong:,} wrong.{advice}")
    return 1 if advice else 0


def _backup(context: Context, arguments: Namespace) -> None:
    back_up(context.database, arguments.target)
    print(f"Wrote {arguments.target}.")


def _mail_test(context: Context, arguments: Namespace) -> None:
    settings, address = context.settings, addresses.clean(arguments.address)
    if not settings.smtp_url:
        needed = "HAMMERRANK_SMTP_URL, HAMMERRANK_MAIL_FROM and HAMMERRANK_PUBLIC_URL"
        raise Conflict("mail_is_off", f"Mail is off. Set {needed}.")
    text = f"Mail from {settings.site_name} works. Its links will begin with {settings.public_url}"
    try:
        smtp.send_now(settings, address, Letter(subject=f"A test from {settings.site_name}", text=text))
    except smtp.Outage as outage:
        raise Conflict(outage.code, f"{outage.message} ({outage.reply})") from None
    print(f"The mail server took a message for {address}. Check that it arrives, and not as spam.")


COMMANDS: dict[str, Callable[[Context, Namespace], int | None]] = {
    "serve": _serve,
    "token": _token,
    "import": _import,
    "undo-import": _undo_import,
    "export": _export,
    "verify": _verify,
    "backup": _backup,
    "mail-test": _mail_test,
}
