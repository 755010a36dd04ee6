"""Jinja, set up for the shared templates."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hammerrank.analysis.side_by_side import differences_to_tell
from hammerrank.analysis.stv_sentences import figure
from hammerrank.analysis.summary_table import figures_shown, from_voters, votes_and_voters
from hammerrank.charts.rounds import candidate_bar, rounds_chart
from hammerrank.charts.segments_table import segments_table
from hammerrank.charts.trend import trend_chart
from hammerrank.engine.methods import METHODS
from hammerrank.markup import wording

STATIC = Path(__file__).parent / "static"


def environment(*more_folders: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([*more_folders, Path(__file__).parent / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= wording.FILTERS
    helpers = (candidate_bar, differences_to_tell, figure, rounds_chart, segments_table, trend_chart)
    templates.globals |= {
        one.__name__: one for one in (*helpers, figures_shown, from_voters, votes_and_voters)
    }
    templates.globals["METHODS"] = METHODS
    return templates
