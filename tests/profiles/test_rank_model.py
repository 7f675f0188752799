"""The model of many ranks, on traffic that is made from known costs."""

from dataclasses import asdict, replace

import pytest
from rank_model import Costs, Traffic, costs_of, forecast

COSTS = Costs(21, 3, 40, 14, 600, 50, 700, 25, 1e-5, 4e-9, 4e8, 1e9)
FREE = replace(COSTS, round_bytes=0, bytes_a_position=0, seconds_a_position=0)


def traffic_on(ranks):
    scores = round(100 * 25 * 1000 * (1 - 1 / ranks))
    return [
        Traffic("option", ranks, 10, 1, 4 * 10**8, 1, 1, 200, 6000, 30, 500 * ranks),
        Traffic("book", ranks, 1, 100, 10**6, 0.051, 0.05, 60, 0, 17, 0),
        Traffic("book with tails", ranks, 1, 100, 10**6, 0.111, 0.1, 0, 70_000, 0, scores),
    ]


def test_the_costs_are_recovered_from_the_traffic():
    found = costs_of([row for ranks in (1, 2, 4, 16) for row in traffic_on(ranks)])
    assert asdict(found) == pytest.approx(asdict(COSTS))


def test_an_options_rounds_each_pay_for_their_messages():
    # A second of work is 5 rounds. On 64 ranks a tree has 6 levels, and a gather 14 senders.
    found = forecast(FREE, 1, 64 * 4 * 10**8, False, 64, latency=1e-4, bandwidth=1e15)
    assert found.rounds == 5
    assert found.messages == pytest.approx(((40 + 5 * 21) * 6 + (14 + 5 * 3) * 2 * 14) * 1e-4)
    assert found.efficiency == pytest.approx(1 / 1.1682)


def test_a_book_is_cut_into_waves_whose_scores_fit():
    found = forecast(COSTS, 20_000, 10**6, True, 1024, latency=0, bandwidth=1e9)
    assert found.rounds == 3  # 9,600 positions have 240 MB of scores
    assert found.held_bytes == pytest.approx(240e6 + 20_000 * 700)
    assert found.rank_0_alone == pytest.approx(0.2 + 2)
