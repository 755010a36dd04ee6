"""Descriptions, links, pictures and the size of a ballot."""

import io
import json
import random
import struct
import zlib

import pytest
from PIL import Image
from sqlalchemy import select, update

from hammerrank.store import tables
from tests.support.pictures import picture
from tests.support.question import Question, Topic, new_slug, ok, refused
from tests.support.server import sql

ELM = {"name": "Elm", "description": "Tall.\n<b>Old</b>.", "link": "https://example.org/elm"}


def details(question, by=None):
    """Without the slug, which is in a picture's path."""
    return json.dumps(question.get("items", by)).replace(question.slug, "")


def stored_picture(question, content):
    answer = question.admin.get(ok(question.put_picture(0, content))["picture"])
    assert answer.headers["content-type"] == "image/webp"
    return Image.open(io.BytesIO(answer.content))


def test_details_are_set_changed_and_removed_and_the_log_says_so(server, new_question):
    question = new_question(description="Why?", items=[ELM, "Oak"])
    assert ok(server.client().get(question.path))["description"] == "Why?"
    assert question.get("items", server.client())["items"][0].items() >= ELM.items()
    question.cast("Elm>Oak")
    question.change(description="Why?", items=[ELM])
    assert question.change_item(0, description="")["link"] == ELM["link"]
    question.change(description="", items=[{"name": "oak", "link": "http://example.org"}])
    ok(question.put_picture(1, picture()))
    assert [entry["words"] for entry in question.get("log")["entries"] if entry["kind"] != "votes"] == [
        "A change was made to the description of “Elm”.",
        "The question's description was changed.",
        "A change was made to the link of “Oak”.",
        "A change was made to the picture of “Oak”.",
    ]
    assert ok(question.admin.delete(f"{question.path}/items/1/picture"))["picture"] is None
    with sql(server.database_url) as connection:
        own = f"SELECT topic_id FROM questions WHERE slug = '{question.slug}'"
        stored = connection.exec_driver_sql(
            f"SELECT content FROM contents WHERE topic_id IN ({own})"
        ).scalars()
        assert sorted(stored) == [b"http://example.org/", b"https://example.org/elm"]


def test_a_link_is_a_web_address(new_question):
    question = new_question(items=["Elm"])
    for link in [
        "javascript:alert(1)",
        "data:text/html,x",
        "//example.org",
        "https://a.org@example.org",
        "x",
    ]:
        answer = question.admin.patch(f"{question.path}/items/0", json={"link": link})
        assert "link: Give a" in refused(answer, 422, "invalid_request")
    answer = question.admin.patch(
        question.path, json={"items": [{"name": "Oak", "link": "ftp://example.org"}]}
    )
    assert "items.0.link: Give a" in refused(answer, 422, "invalid_request")


def test_a_picture_is_stored_small_upright_and_without_metadata(new_question):
    question, exif = new_question(items=["Elm"]), Image.Exif()
    exif.update({0x0112: 6, 0x013B: "The photographer"})
    stored = stored_picture(question, picture(size=(2000, 1000), format="JPEG", exif=exif))
    assert stored.size == (400, 800)
    assert not stored.info.keys() & {"exif", "xmp", "icc_profile"}
    for content, expected in [
        (picture(0x8000, mode="I;16"), (128, 128, 128, 255)),
        (picture((0, 255, 255, 0), format="JPEG", mode="CMYK"), (255, 0, 0, 255)),
        (picture("blue", format="GIF"), (0, 0, 255, 255)),
        (picture((0, 0, 255, 100), mode="RGBA"), (0, 0, 255, 100)),
    ]:
        assert stored_picture(question, content).convert("RGBA").getpixel((5, 5)) == pytest.approx(
            expected, abs=4
        )


def test_what_is_no_picture_or_too_large_is_refused(new_question):
    question, small = new_question(items=["Elm"]), picture()
    for content in (b"", b"<svg xmlns='http://www.w3.org/2000/svg'/>", small[:50], picture(format="TIFF")):
        refused(question.put_picture(0, content), 422, "invalid_picture")
    for side in (8_000, 11_000, 60_000):  # only the header says so, so decoding it would find it damaged
        header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
        content = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
        refused(question.put_picture(0, content), 422, "picture_too_large")
    refused(question.put_picture(0, bytes(20_000_001)), 413, "body_too_large")


def test_a_strangers_question_has_a_quota_of_pictures(server, new_question):
    question = new_question(items=["Elm", "Oak"])
    ok(question.put_picture(0, picture()))
    own = select(tables.questions.c.topic_id).filter_by(slug=question.slug).scalar_subquery()
    with sql(server.database_url) as connection:
        connection.execute(update(tables.topics).filter_by(id=own).values(limited=True))
        connection.execute(update(tables.contents).filter_by(topic_id=own).values(content=bytes(10**7)))
    refused(question.put_picture(1, picture("blue")), 422, "quota_exceeded")
    ok(question.put_picture(0, picture("blue")))


def test_only_a_manager_gets_the_picture_of_a_hidden_item(server, new_question):
    question, visitor = new_question(items=["Elm"]), server.client()
    path = ok(question.put_picture(0, picture()))["picture"]
    assert visitor.get(path).headers["cache-control"] == "private, max-age=86400"
    question.change_item(0, status="hidden")
    refused(visitor.get(path), 404, "unknown_picture")
    assert question.admin.get(path).status_code == 200


def test_a_closed_question_keeps_the_details_that_it_closed_with(server):
    topic = Topic(server, [ELM, "Oak"], open={}, closed={"description": "Then"})
    path = ok(topic.closed.put_picture(0, picture()))["picture"]
    topic.closed.change(closed=True)
    final = topic.closed.export(), server.admin.get(path).content
    topic.change_item(0, description="Felled.", link="")
    ok(topic.open.put_picture(0, picture("blue")))
    assert (topic.closed.export(), server.admin.get(path).content) == final
    topic.closed.change_item(1, description="Here alone")
    assert "Here alone" not in details(topic.open)
    assert [one["description"] for one in ok(server.admin.get(topic.path))["questions"]] == ["", "Then"]


@pytest.mark.parametrize("votes", [0, 1])
def test_the_archive_holds_details_and_pictures_unchanged(server, new_question, votes):
    question, moved = new_question(description="Why?", ballot_size=2, items=[ELM, "Oak"]), Question(server)
    Image.frombytes("RGB", (600, 600), random.Random(1).randbytes(1_080_000)).save(
        noise := io.BytesIO(), "PNG"
    )
    ok(question.put_picture(1, noise.getvalue()))
    for _ in range(votes):
        question.cast("Elm>Oak")
    ok(moved.upload(archive := question.export()), 201)
    assert details(moved) == details(question)
    assert ok(server.admin.get(moved.path)).items() >= {"description": "Why?", "ballot_size": 2}.items()
    for old, new in [(b"https://example", b"javascript://example"), (b'"UklG', b'"AAAA')]:
        refused(Question(server).upload(archive.replace(old, new)), 422, "invalid_file")


def test_ballot_size_sets_the_next_ballot_and_the_settings_that_go_with_it(server, new_question):
    pairs = new_question(items=list("ABCDEFG"), ballot_size=2, voting="invite")
    settings = ok(server.admin.get(pairs.path))
    assert (settings["repeat"], settings["unranked"], settings["secret"]) == ("add", "ignore", False)
    assert [len(pairs.get("next-ballot", **query)["items"]) for query in ({}, {"size": 4})] == [2, 4]
    for other in ({"repeat": "replace"}, {"unranked": "last"}, {"voting": "invite", "secret": True}):
        answer = server.admin.put(f"/api/questions/{new_slug()}", json={"ballot_size": 2, **other})
        refused(answer, 422, "invalid_setting")
    refused(server.admin.patch(pairs.path, json={"repeat": "replace"}), 422, "invalid_setting")
    pairs.change(ballot_size=None)
    assert len(pairs.get("next-ballot")["items"]) == 5
