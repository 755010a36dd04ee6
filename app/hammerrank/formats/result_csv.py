"""A ranking as a CSV file for a spreadsheet."""

import csv
import io

from hammerrank.analysis.result_columns import ELO_COLUMNS, result_columns
from hammerrank.analysis.standings import Standings
from hammerrank.formats.spreadsheet import BYTE_ORDER_MARK, as_spreadsheet_text


def write_result_csv(standings: Standings) -> bytes:
    columns = result_columns(standings)
    if not standings.shows_elo:
        columns |= dict.fromkeys(ELO_COLUMNS, [None] * len(columns["item"]))
    for name in ("item", "passed_over"):
        columns[name] = [as_spreadsheet_text(text or "") for text in columns[name]]
    text = io.StringIO()
    csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return (BYTE_ORDER_MARK + text.getvalue()).encode()
