import json

import pytest

from hammerrank.errors import InvalidInput
from hammerrank.names import clean_name, plain_forms
from tests.formats.reading import read

LOOKALIKES = [
    "Dark  chocolate",
    "Dark\xa0chocolate",
    "Dark \u200bchocolate",
    "\u200b Dark chocolate\ufeff",
    "Dark\u3000choco\xadlate",
    "Dark choc\u200dolate\u200e",
]


@pytest.mark.parametrize("spelling", LOOKALIKES)
def test_spellings_that_look_the_same_are_one_name(spelling):
    assert clean_name(spelling) == "Dark chocolate"


@pytest.mark.parametrize("name", ["👩\u200d💻", "می\u200cخواهم"])
def test_joiners_that_change_how_a_name_looks_are_kept(name):
    assert clean_name(name) == name


def test_a_name_of_invisible_characters_is_blank():
    with pytest.raises(InvalidInput, match="blank"):
        clean_name("\u200b \u2060")


def test_an_archive_keeps_apart_items_that_were_stored_apart():
    names = ["Dark chocolate", *LOOKALIKES[:2]]
    lines = [{"hammerrank": 1, "items": [{"name": name} for name in names]}, {"ranking": names[::-1]}]
    reading = read("\n".join(map(json.dumps, lines)).encode())
    assert [list(batch.votes) for batch in reading.batches] == [[[[2], [1], [0]]]]
    assert reading.names == names


def test_a_long_run_of_accents_is_normalised_in_pieces_and_loses_nothing():
    text = plain_forms("２" + "\u0301" * 30_000 + "\u0323" * 30_000 + "３")
    assert (text[:2], text[-1], len(text)) == ("2\u0301", "3", 60_002)
