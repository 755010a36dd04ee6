"""An audience that arrives through the page, as recorded from Chromium.

The server has one worker, its default settings and one core. The load has another core.
"""

import asyncio
import bisect
import io
import json
import os
import re
import resource
import tempfile
import time
import zlib
from collections import Counter
from contextlib import contextmanager
from functools import partial

import numpy as np
import uvloop
from PIL import Image

from benchmarks.generated import generate_rankings, item_names
from benchmarks.harness import COMMANDS, Measured, Row
from benchmarks.load import peak_mb
from benchmarks.replay import Phone, Recorded, recording
from tests.faults.pressure import cpu_seconds
from tests.site.browsing import ballot, submit
from tests.support.question import Question, ok
from tests.support.server import Server

ITEMS = (12, 50)
PHONES, ARRIVAL_SECONDS, CHOOSING_SECONDS = 1_000, 30, 5
VIEWERS, TIMED_VIEWERS, WATCHING_SECONDS, VOTES_A_SECOND = 5_000, 100, 20, 20
STATIC_PHONES = 500
FINDINGS_SECONDS = 10
"""How often a page fetches the findings in view again, while votes come in."""


def rows(seed):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for measure in (static_files, pictures, hall, partial(hall, is_scrolled=True), viewers):
        for items in ITEMS[:1] if measure is static_files else ITEMS:
            with new_question(items) as question:
                yield measure(question, generate_rankings(items, PHONES, seed))


@contextmanager
def new_question(items):
    cores = os.sched_getaffinity(0)
    program = ("taskset", "--cpu-list", str(min(cores)), COMMANDS / "hammerrank")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(f"sqlite:///{folder}/hall.db", program=program) as server,
    ):
        question = Question(server, "hall").create(items=item_names(items))
        question.names = item_names(items)
        os.sched_setaffinity(0, {max(cores)})
        try:
            yield question
        finally:
            os.sched_setaffinity(0, cores)


def record_visit(question):
    """The requests for each step: opening the ballot, voting, going on to the results, and scrolling down."""
    with recording(question.server) as recorder:
        page = recorder.page
        page.goto(ballot(question))
        offered = page.locator("#pool").get_by_role("button")
        offered.first.click()
        opening = recorder.end_step()
        for place in (1, 2):
            offered.nth(place).click()
        submit(page)
        voting = recorder.end_step()
        page.goto(f"/questions/{question.slug}")
        results = recorder.end_step()
        page.locator("#groups").scroll_into_view_if_needed()
        return opening, voting, results, recorder.end_step()


def static_files(question, _):
    opening, voting, results, _ = record_visit(question)
    files = [one for one in opening + voting + results if one.target.startswith("/static/")]
    for one in files:
        one.after = []

    async def fetch_all():
        for _ in range(STATIC_PHONES):
            phone = Phone(question.server.port)
            await phone.play(files)
            phone.close()
        return phone.bytes_received

    before = cpu_seconds(question.server.process.pid)
    size = uvloop.run(fetch_all())
    seconds = (cpu_seconds(question.server.process.pid) - before) / STATIC_PHONES
    note = f"The server's CPU time. {size / 1e3:.0f} kB with headers"
    return Row("A new phone's static files", "page", f"{len(files)} files", Measured(seconds), note=note)


def pictures(question, rankings):
    """Each picture is coloured blotches under a fine grain, which compresses no better than a photograph."""
    random = np.random.default_rng(0)
    for item in range(len(question.names)):
        blotches = Image.fromarray(random.integers(0, 256, (30, 40, 3), np.uint8)).resize((1200, 900))
        grainy = np.asarray(blotches) + random.normal(0, 12, (900, 1200, 1))
        Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG")
        ok(question.put_picture(item, file.getvalue()))
    question.cast_all([{"ranking": ranking} for ranking in rankings])
    with recording(question.server) as recorder:
        recorder.page.goto(f"/questions/{question.slug}")
        step = recorder.end_step()

    async def fetch():
        phone, started = Phone(question.server.port), time.perf_counter()
        await phone.play(step)
        seconds = time.perf_counter() - started
        await asyncio.sleep(1)  # for the stream's first event
        phone.close()
        return seconds, phone.bytes_received

    seconds, size = uvloop.run(fetch())
    note = f"{size / 1e3:.0f} kB in {len(step)} requests"
    size = f"{len(question.names)} items with pictures"
    return Row("The first screen of results", "page", size, Measured(seconds), note=note)


def hall(question, rankings, is_scrolled=False):
    """If `is_scrolled`, every phone goes on down to the findings, and keeps them in view."""
    opening, voting, results, scrolling = record_visit(question)
    server = question.server
    other = Question(server, "other").create(items=["A", "B"])
    bystander = [Recorded("GET", f"/questions/{other.slug}", {"host": "localhost"}, b"", [])]
    phones = [Phone(server.port, ranking) for ranking in rankings]
    following = []
    assert any("/parts/groups" in one.target for one in results + scrolling), "No finding was fetched"

    async def timed(phone, step):
        started = time.perf_counter()
        await phone.play(step)
        return time.perf_counter() - started

    async def visit(number, phone):
        await asyncio.sleep(number * ARRIVAL_SECONDS / PHONES)
        opened = await timed(phone, opening)
        await asyncio.sleep(CHOOSING_SECONDS)
        times = opened, await timed(phone, voting), await timed(phone, results)
        if is_scrolled:
            following.append(asyncio.create_task(follow_findings(phone)))
        return times

    async def follow_findings(phone):
        while True:
            await phone.play(scrolling)
            await asyncio.sleep(FINDINGS_SECONDS)

    async def run():
        visits = asyncio.gather(*(visit(number, phone) for number, phone in enumerate(phones)))
        passer_by, waits = Phone(server.port), []
        while not visits.done():
            waits.append(await timed(passer_by, bystander))
            await asyncio.sleep(0.2)
        for task in following:
            task.cancel()
        for phone in (*phones, passer_by):
            phone.close()
        return await visits, max(waits)

    before = cpu_seconds(server.process.pid)
    times, longest_wait = uvloop.run(run())
    busy = (cpu_seconds(server.process.pid) - before) / (ARRIVAL_SECONDS + CHOOSING_SECONDS)
    to_ballot, to_vote, to_results = np.quantile(times, 0.95, axis=0)
    refusals = Counter(refusal for phone in phones for refusal in phone.refusals)
    note = (
        f"For 19 in 20. Then {to_vote:.2f} s to vote, and {to_results:.2f} s to the results. "
        f"Refused: {dict(refusals) or 'none'}. {question.total() - 1:,} votes counted. "
        f"A bystander waited {longest_wait:.2f} s at most. The server's core was {busy:.0%} busy"
    )
    size = f"{PHONES:,} phones in {ARRIVAL_SECONDS} s, {len(question.names)} items"
    work = "To a usable ballot, while all scroll to the findings" if is_scrolled else "To a usable ballot"
    return Row(work, "page", size, Measured(to_ballot, peak_mb(server)), note=note)


class Revisions:
    """When each revision reached one viewer's stream."""

    def __init__(self):
        self._unzip, self.arrivals = zlib.decompressobj(31), []

    def read(self, piece):
        if found := re.findall(rb'data-revision=\\?"(\d+)', self._unzip.decompress(piece)):
            self.arrivals.append((time.perf_counter(), int(found[-1])))

    def seconds_behind(self, stored):
        """As each update arrived, the age of the oldest vote that the page had not shown until then."""
        revisions = [revision for _, revision in stored]
        for (_, shown), (arrived, _) in zip(self.arrivals, self.arrivals[1:], strict=False):
            oldest = bisect.bisect_right(revisions, shown)
            if oldest < len(stored):
                yield arrived - stored[oldest][0]


def viewers(question, rankings):
    question.cast_all([{"ranking": ranking} for ranking in rankings])
    _, voting, results, _ = record_visit(question)
    (vote,) = [place for place, one in enumerate(voting) if b'"ranking"' in one.body]
    (stream,) = [one for one in results if one.is_stream]
    server, timed = question.server, [Revisions() for _ in range(TIMED_VIEWERS)]
    phones = [Phone(server.port) for _ in range(VIEWERS)]
    spacing = VIEWERS // TIMED_VIEWERS
    phones[spacing - 1 :: spacing] = [Phone(server.port, on_piece=one.read) for one in timed]

    async def cast(number):
        await asyncio.sleep(number / VOTES_A_SECOND)
        voter = Phone(server.port, rankings[number])
        answer = (await voter.play(voting[: vote + 1]))[vote]
        voter.close()
        return time.perf_counter(), json.loads(answer.body)["revision"]

    async def run():
        for start in range(0, VIEWERS, spacing):
            await asyncio.gather(*(phone.send(stream) for phone in phones[start : start + spacing]))
        await asyncio.sleep(2)
        received, cpu = sum(phone.bytes_received for phone in phones), cpu_seconds(server.process.pid)
        stored = await asyncio.gather(*map(cast, range(VOTES_A_SECOND * WATCHING_SECONDS)))
        received = sum(phone.bytes_received for phone in phones) - received
        cpu = cpu_seconds(server.process.pid) - cpu
        await asyncio.sleep(2)
        for phone in phones:
            phone.close()
        return sorted(stored), received, cpu

    stored, received, cpu = uvloop.run(run())
    assert all(one.arrivals[-1][1] == stored[-1][1] for one in timed), "A viewer never saw the last vote"
    behind = [seconds for one in timed for seconds in one.seconds_behind(stored)]
    refused = sum(bool(phone.refusals) for phone in phones)
    note = (
        f"At most; the median is {np.median(behind):.2f} s. {refused} refused. "
        f"{received / VIEWERS / WATCHING_SECONDS / 1e3:.2f} kB a second each, "
        f"{8 * received / WATCHING_SECONDS / 1e6:.0f} Mbit/s in all. "
        f"The server's core was {cpu / WATCHING_SECONDS:.0%} busy"
    )
    size = f"{VIEWERS:,} viewers, {VOTES_A_SECOND} votes a second, {len(question.names)} items"
    return Row("A live result is behind by", "page", size, Measured(max(behind), peak_mb(server)), note=note)
