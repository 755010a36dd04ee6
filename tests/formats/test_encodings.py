import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import read, refusal


@given(st.text("aZ éñüßÅøçœ’€", min_size=1, max_size=8), st.sampled_from(["", "\n"]))
def test_a_short_name_in_unicode_is_never_garbled(letters, ending):
    name = " ".join(f"x{letters}".split())
    for encoding in ("utf-8", "utf-16"):
        assert read(f"A\t{name}{ending}".encode(encoding), format="tabs").names == ["A", name]


@pytest.mark.parametrize("ending", ["", "\n"])
@pytest.mark.parametrize(
    "name", ["Muñoz", "Café", "Zoë", "Åsa", "Søren", "Müller", "São Paulo", "O’Brien", "€5"]
)
def test_one_western_name_is_read_as_windows_1252(name, ending):
    assert read(f"A\t{name}{ending}".encode("cp1252"), format="tabs").names == ["A", name]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", "Łódź;Kraków;Gdańsk"),
        ("cp1250", "Dvořák;Černý;Růžička"),
        ("cp1251", "Чай;Кофе;Вода"),
        ("cp1253", "Αθήνα;Πάτρα;Βόλος"),
        ("gbk", "绿茶;咖啡;牛奶"),
        ("big5", "臺北;高雄;臺中"),
        ("cp932", "東京;大阪;さっぽろ"),
        ("cp949", "서울;부산;대구"),
    ],
)
def test_what_windows_saves_elsewhere_is_read_and_the_option_is_named(encoding, names):
    content = f"{names}\n1;2;3\n2;1;3\n1;3;2\n"
    found = read(content.encode(encoding))
    assert found.names == names.split(";")
    assert "`encoding=" in found.notes
    assert "`encoding=" not in read(content.encode(encoding), encoding=encoding).notes
    assert "`encoding=" not in read(content.encode("utf-8-sig")).notes


@pytest.mark.parametrize("name", ["Muñoz", "Peña"])
def test_a_short_spanish_file_is_not_taken_for_polish(name):
    assert read(f"Ann,{name}\n1,2\n2,1\n1,2\n".encode("cp1252")).names == ["Ann", name]


def test_a_longer_spanish_file_is_not_taken_for_slovak():
    names = ["Inés", "Núñez", "Jesús", "Málaga", "Muñoz", "Raúl", "Peña"]
    generator = random.Random(1)
    content = "".join(",".join(generator.sample(names, 4)) + "\n" for _ in range(30))
    assert sorted(read(content.encode("cp1252")).names) == sorted(names)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("windows-1252", "Benoît;Anaïs;Nîmes"), ("windows-1254", "İstanbul;Muğla;Eskişehir")],
)
def test_letters_that_fit_two_encodings_are_asked_about(encoding, names):
    content = f"{names}\n1;2;3\n2;1;3\n1;3;2\n".encode(encoding)
    error = refusal(content)
    assert error.code == "ambiguous_encoding"
    [right] = [one for one in error.suggestions if names.split(";")[0] in one.assumption]
    assert read(content, **right.options).names == names.split(";")


def test_a_line_that_breaks_the_files_encoding_is_named():
    content = ("Muñoz\tCafé\n" * 50_000).encode() + "Muñoz\tCafé\n".encode("windows-1252")
    assert refusal(content).message.startswith("Line 50001 is not utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
def test_the_first_accent_may_be_far_down(encoding):
    assert read(("Alpha\tBeta\n" * 60_000 + "Alpha\tMuñoz\n").encode(encoding)).names[2] == "Muñoz"
