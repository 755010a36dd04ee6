"""The site's stylesheets and scripts, and the name, logo and stylesheet that its owner may give it."""

from pathlib import Path

from hammerrank.http.static_files import StaticFolder, read_folder
from hammerrank.markup.templating import STATIC as SHARED_FOLDER
from hammerrank.settings import Settings

FOLDER = Path(__file__).parent / "static"

FILES = StaticFolder(read_folder(FOLDER) | read_folder(SHARED_FOLDER))
PREFIX = FILES.prefix


class Branding:
    """The site's name, the addresses of its logo and its own stylesheet, and the files behind those."""

    def __init__(self, settings: Settings) -> None:
        logo = settings.site_logo or FOLDER / "icon.svg"
        logo_name = f"logo{logo.suffix.lower()}"
        contents = {logo_name: logo.read_bytes()}
        if settings.site_css:
            contents["site.css"] = settings.site_css.read_bytes()
        self.files = StaticFolder(contents)
        self.name = settings.site_name
        self.logo = f"{self.files.prefix}/{logo_name}"
        self.stylesheet = f"{self.files.prefix}/site.css" if settings.site_css else None
