import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import read, refusal


@given(st.text("aZ éñüßÅøçœ’€", min_size=1, max_size=8), st.sampled_from(["", "\n"]))
def test_a_short_name_is_never_garbled(letters, ending):
    name = " ".join(f"x{letters}".split())
    for encoding in ("utf-8", "utf-16", "windows-1252"):
        content = f"A\t{name}{ending}".encode(encoding)
        if encoding == "windows-1252" and "\ufffd" not in content.decode(errors="replace"):
            continue  # the very same bytes are also UTF-8
        assert read(content, format="tabs").names == ["A", name]


def test_a_line_that_breaks_the_files_encoding_is_named():
    content = ("Muñoz\tCafé\n" * 50_000).encode() + "Muñoz\tCafé\n".encode("windows-1252")
    assert refusal(content).message.startswith("Line 50001 is not utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
def test_the_first_accent_may_be_far_down(encoding):
    assert read(("Alpha\tBeta\n" * 60_000 + "Alpha\tMuñoz\n").encode(encoding)).names[2] == "Muñoz"
