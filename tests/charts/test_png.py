"""The PNG's text is drawn whole, or the picture says that it is not."""

import io

import pytest
from PIL import Image, ImageChops

from hammerrank.charts import fonts
from hammerrank.charts.png import as_png
from hammerrank.charts.svg import left_to_right, picture, text
from tests.support.required import missing


@pytest.fixture
def no_installed_fonts(monkeypatch):
    monkeypatch.setattr(fonts, "installed_fonts", list)


def drawn(line, **place):
    png = as_png(picture(600, 40, "", text(line, **{"x": 10, "y": 30, "font_size": 24, **place})))
    return Image.open(io.BytesIO(png.content)).convert("L"), png.warning


def inked(image):
    return image.crop(ImageChops.invert(image).getbbox())


def test_latin_greek_and_cyrillic_need_no_installed_font(no_installed_fonts):
    (first, warning), (second, _) = drawn("Łλж<&>"), drawn("Жξł<&>")
    assert (first.size, warning) == ((900, 60), None)
    assert first.tobytes() != second.tobytes()


@pytest.mark.parametrize(("name", "code"), [("寿司", "U+5BFF"), ("كباب", "U+0643"), ("Pizza 🍕", "U+1F355")])
def test_a_character_with_no_font_is_named_on_the_picture(no_installed_fonts, name, code):
    image, warning = drawn(name)
    assert code in warning
    assert image.crop((0, 60, *image.size)).getextrema()[0] < 50


def test_a_name_is_drawn_the_same_alone_and_among_other_scripts():
    if not all(any(font.draws(name) for font in fonts.installed_fonts()) for name in ("寿司", "كباب")):
        missing("A font for Chinese and one for Arabic")
    alone = inked(drawn("寿司")[0])
    mixed, warning = drawn("寿司 office كباب لا ->")
    assert warning is None
    assert alone.tobytes() == inked(mixed.crop((0, 0, 15 + 72, 60))).tobytes()
    assert alone.tobytes() != inked(drawn("司寿")[0]).tobytes()  # as two boxes would be
    assert ImageChops.invert(drawn("寿司 x", x=300, text_anchor="end")[0]).getbbox()[2] in range(445, 451)


@pytest.mark.parametrize(
    ("line", "from_the_left"),
    [
        ("a אב גד 12 b", ["a ", " 12", "גד", " ", "אב", " b"]),
        ("אב (x 1) גד", ["גד", ") ", "x 1", " (", "אב"]),
        (left_to_right("אב wins."), ["\u200e", "אב", " wins."]),
    ],
)
def test_runs_come_in_the_order_in_which_they_are_seen(no_installed_fonts, monkeypatch, line, from_the_left):
    class Hebrew:
        def draws(self, letters):
            return letters in "אבגד"

    monkeypatch.setattr(fonts, "installed_fonts", lambda: [Hebrew()])
    assert [run.text for run in fonts.runs(line)] == from_the_left


def test_a_broken_font_file_is_passed_over(tmp_path, monkeypatch):
    (tmp_path / "empty.ttf").touch()
    (tmp_path / "text.otf").write_text("not a font")
    (tmp_path / "folder.ttf").mkdir()
    (tmp_path / "dangling.ttf").symlink_to(tmp_path / "gone")
    (tmp_path / "good.TTF").symlink_to(fonts.OWN_FILE)
    monkeypatch.setattr(fonts, "FOLDERS", [str(tmp_path), str(tmp_path / "absent")])
    assert [font.family for font in fonts.installed_fonts.__wrapped__()] == ["Inter"]
