from datetime import date, timedelta

import pytest

from recorder.viewer.listing import MOST_BARS, OUTCOMES, Period


def ago(days):
    return str(date.today() - timedelta(days))


def test_outcomes_stack_in_the_bar_of_their_day():
    points = [(ago(1), "failed", 1), (ago(1), "verified", 3)]
    chart = Period(date.today() - timedelta(6), points).chart(points, OUTCOMES)
    pieces = [
        (piece.bar, piece.series, piece.top, piece.height) for piece in chart.pieces
    ]
    assert pieces == [(5, "verified", 25, 75), (5, "failed", 0, 25)]


@pytest.mark.parametrize("days", [-400, 0, 91, 92, 700, 20_000])
def test_any_span_fits_and_loses_nothing(days):
    points = [(ago(days), "failed", 2), (ago(0), "failed", 1)]
    period = Period(None, points)
    assert len(period.bars) <= MOST_BARS
    assert period.chart(points, OUTCOMES).totals == {"failed": 3}
