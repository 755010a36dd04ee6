"""The site's stylesheets and scripts."""

from pathlib import Path

from hammerrank.http.static_files import StaticFolder, read_folder
from hammerrank.markup.templating import STATIC as SHARED_FOLDER

FOLDER = Path(__file__).parent / "static"

FILES = StaticFolder(read_folder(FOLDER) | read_folder(SHARED_FOLDER))
PREFIX = FILES.prefix
