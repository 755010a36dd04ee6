"""`--version`, for both commands."""

import argparse
from typing import NoReturn


class ShowVersion(argparse.Action):
    """Looks the version up only when it is asked for: argparse's own action would make every run wait."""

    def __init__(self, option_strings: list[str], dest: str) -> None:
        super().__init__(option_strings, argparse.SUPPRESS, nargs=0, help="show the version and exit")

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print(version("hammerrank"))
        parser.exit()
