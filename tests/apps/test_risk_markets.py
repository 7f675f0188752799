"""optmc risk with moving vols and exchange rates, on curves and dividends, and by groups."""

import math

import numpy as np
import pytest
from program import error_of, flags, result_of, run
from valuations import Past, black, european, tail_of

PAST = Past(["AAA", "BBB", "EURUSD"], 260)
RATE = 0.04
OPTIONS = [  # desk, underlying, sign, strike, maturity, vol, quantity
    ("flow", "AAA", 1, 105, 0.5, 0.25, -3000),
    ("flow", "AAA", -1, 90, 1.0, 0.3, 1000),
    ("prop", "BBB", -1, 100, 0.25, 0.35, -2000),
    ("prop", "AAA", 1, 105, 0.5, 0.25, 500),
]
BOOK = "desk,underlying,type,strike,maturity,vol,quantity\n" + "".join(
    f"{desk},{name},{'call' if sign > 0 else 'put'},{strike},{years},{vol},{quantity}\n"
    for desk, name, sign, strike, years, vol, quantity in OPTIONS
)


def risk(book, **fields):
    usual = {"spot": 100, "rate": RATE, "scenarios": "true", "format": "json"}
    return result_of(run(["risk", str(book), *flags(**usual | fields)]))


def refusal(book, **fields):
    return error_of(run(["risk", str(book), *flags(spot=100, rate=RATE, quiet=True, **fields)]))


def losses_of(options, days):
    losses = 0
    for _, name, sign, strike, years, vol, quantity in options:
        spots, vols = 100 * PAST.growth(name, days), vol * PAST.vol_ratio(name, days)
        later = european(sign, spots, strike, years - days / 252, RATE, vols)
        losses += quantity * (european(sign, 100, strike, years, RATE, vol) - later)
    return losses


@pytest.mark.parametrize("days", [1, 10])
def test_a_replay_with_moving_vols_equals_numpy_for_the_book_and_for_each_group(file, days):
    result = risk(file("book.csv", BOOK), horizon_days=days, by="desk", **PAST.flags(file))
    [tail] = result["tails"]
    assert result["losses"] == pytest.approx(losses_of(OPTIONS, days), abs=1e-7)
    assert (tail["var"], tail["es"]) == pytest.approx(tail_of(losses_of(OPTIONS, days), 0.95))
    assert sum(part["es"] for part in tail["contributions"]) == pytest.approx(tail["es"])
    assert {row["revaluation"] for row in result["positions"]} == {"formula"}
    assert result["table_error"] == 0
    for group in result["groups"]:
        own = losses_of([row for row in OPTIONS if row[0] == group["keys"]["desk"]], days)
        assert (group["tails"][0]["var"], group["tails"][0]["es"]) == pytest.approx(
            tail_of(own, 0.95)
        )

    worst = result["worst"][0]
    for name in ("AAA", "BBB"):
        own = losses_of([row for row in OPTIONS if row[1] == name], days)
        assert worst["losses"][name] == pytest.approx(own[worst["scenario"]])
        assert worst["vol_moves"][name] == pytest.approx(
            PAST.vol_ratio(name, days)[worst["scenario"]] - 1
        )


def test_a_hedged_straddle_shows_its_vega_risk(file):
    delta = (
        sum(
            european(s, 100.01, 100, 1, RATE, 0.2) - european(s, 99.99, 100, 1, RATE, 0.2)
            for s in (1, -1)
        )
        / 0.02
    )
    book = "underlying,type,strike,maturity,vol,quantity\n"
    book += f"A,call,100,1,0.2,-1000\nA,put,100,1,0.2,-1000\nA,stock,,,,{1000 * delta}\n"
    factors = "underlying,vol,A,A.vol\nA,{},1,0\n"

    def var(spot_vol, vol_row):
        moves = file("factors.csv", factors.format(spot_vol) + vol_row)
        return risk(file("book.csv", book), factors=moves, paths=100_000, scenarios=None)["tails"][
            0
        ]

    # With a still spot the loss rises with the vol alone, so its quantile is at the vol's.
    step = 0.9 / math.sqrt(252)
    high = 0.2 * math.exp(1.6448536 * step - step**2 / 2)
    expected = 1000 * sum(
        european(s, 100, 100, 1 - 1 / 252, RATE, high) - european(s, 100, 100, 1, RATE, 0.2)
        for s in (1, -1)
    )
    low, top = var(1e-9, "A.vol,90%,0,1\n")["var_interval"]
    assert (low + top) / 2 == pytest.approx(expected, abs=top - low)
    factors = "underlying,vol\nA,{}\n"
    assert var(0.2, "")["var"] < expected / 10


@pytest.mark.parametrize(("currency", "power"), [("USD", 1), ("EUR", -1)])
def test_values_are_converted_at_each_scenarios_exchange_rate(file, currency, power):
    other = "EUR" if currency == "USD" else "USD"
    market = f"underlying,spot,currency\nAAA,100,{other}\nBBB,100,{currency}\nEURUSD,1.25,USD\n"
    result = risk(
        file("book.csv", BOOK),
        market=file("market.csv", market),
        spot=None,
        report_currency=currency,
        **PAST.flags(file),
    )
    abroad = [row for row in OPTIONS if row[1] == "AAA"]
    today = sum(q * european(s, 100, k, t, RATE, v) for _, _, s, k, t, v, q in abroad)
    later = (today - losses_of(abroad, 1)) * PAST.growth("EURUSD", 1) ** power
    expected = 1.25**power * (today - later) + losses_of([OPTIONS[2]], 1)
    assert result["losses"] == pytest.approx(expected, abs=1e-7)
    assert sum(result["worst"][0]["losses"].values()) == pytest.approx(max(expected))


def test_forward_rates_keep_their_dates_and_a_dividend_on_the_way_leaves_the_spot(file):
    book = "underlying,type,strike,maturity,vol,quantity\n"
    book += "AAA,call,95,1,0.25,1000\nAAA,forward,99,1,,-300\nAAA,stock,,,,-200\n"
    result = risk(
        file("book.csv", book),
        rate=None,
        curves=file("curves.csv", "maturity,rate\n0.5,2%\n2,5%\n"),
        dividends=file("dividends.csv", "underlying,maturity,amount\nAAA,0.02,3\nAAA,0.6,2\n"),
        horizon_days=10,
        **PAST.flags(file),
    )

    def value(now, spot, vol):
        def discount(time):
            return np.exp(-np.diff(np.interp([now, time], [0, 0.5, 2], [0, 0.01, 0.1]))[0])

        pure = spot - sum(
            cash * (discount(t) if t > now else 1) for t, cash in [(0.02, 3), (0.6, 2)]
        )
        call = black(1, pure / discount(1), 95, vol * math.sqrt(1 - now), discount(1))
        return 1000 * call - 300 * (pure - 99 * discount(1)) - 200 * spot

    later = value(10 / 252, 100 * PAST.growth("AAA", 10), 0.25 * PAST.vol_ratio("AAA", 10))
    assert result["losses"] == pytest.approx(value(0, 100, 0.25) - later, abs=1e-7)


@pytest.mark.parametrize(
    "terms",
    [
        {"payoff": "digital"},
        {"model": "bachelier", "vol": 20},
        {"model": "merton", "jump_intensity": 2, "jump_mean": -0.1, "jump_vol": 0.2},
    ],
)
def test_each_formula_with_a_moved_vol_equals_the_closed_form_of_batch(file, terms):
    terms = {"vol": 0.25, "type": "put", "strike": 95} | terms
    result = risk(file("book.csv", "underlying,maturity\nAAA,0.5\n"), **terms, **PAST.flags(file))
    vol = terms.pop("vol")
    rows = [(100, 0.5, vol)]
    rows += [
        (100 * g, 0.5 - 1 / 252, vol * r)
        for g, r in zip(PAST.growth("AAA", 1), PAST.vol_ratio("AAA", 1), strict=True)
    ]
    moved = file("moved.csv", "spot,maturity,vol\n" + "".join(f"{s},{t},{v}\n" for s, t, v in rows))
    priced = result_of(
        run(["batch", str(moved), *flags(method="formula", rate=RATE, format="json", **terms)])
    )
    today, *later = (row["price"] for row in priced["positions"])
    assert result["losses"] == pytest.approx(today - np.array(later), abs=1e-9)


def test_a_vol_history_may_have_any_layout_and_unit(file):
    book, fields = file("book.csv", BOOK), PAST.flags(file)
    expected = risk(book, **fields)["losses"]
    long = "date,ticker,iv\n" + "".join(
        f"{day},{name},{100 * vol}%\n"
        for name in PAST.names
        for day, vol in zip(PAST.dates, PAST.vols[name], strict=True)
    )
    suffixed = PAST.text({f"{name}.vol": 100 * vols for name, vols in PAST.vols.items()})
    beside_prices = PAST.text(PAST.closes | {f"{name}_iv": v for name, v in PAST.vols.items()})
    beside_volume = long.replace("%\n", "%,77,900\n").replace(",iv\n", ",iv,close,vol\n")
    for text in (long, long.replace(",iv\n", ",vol\n"), suffixed, beside_prices, beside_volume):
        found = risk(book, **fields | {"vol_history": file("other.csv", text)})
        assert found["losses"] == pytest.approx(expected, abs=1e-7)
        assert found["warnings"] == []


def test_what_is_missing_or_wrong_in_a_vol_history_is_named(file):
    book, fields = file("book.csv", BOOK), PAST.flags(file)

    def with_vols(text):
        return fields | {"vol_history": file("other.csv", text)}

    [warning] = risk(book, **with_vols(PAST.text({"AAA": PAST.vols["AAA"]})))["warnings"]
    assert "nothing moves the vols of 'BBB'" in warning
    lines = PAST.text(PAST.vols).splitlines(keepends=True)
    short = risk(book, **with_vols("".join(lines[:-3])))
    assert short["paths"] == len(PAST.dates) - 4
    assert "3 dates of 260 dropped" in short["warnings"][0]
    assert "'AAA'" in refusal(
        book, **with_vols(PAST.text({"XXX": PAST.vols["AAA"], "YYY": PAST.vols["AAA"]}))
    )
    assert "'AAA' moves as the prices do" in refusal(book, **with_vols(PAST.text(PAST.closes)))
    mixed = PAST.vols | {"BBB": PAST.vols["BBB"] * np.where(np.arange(260) < 9, 1, 100)}
    assert "line 11: column 'BBB'" in refusal(book, **with_vols(PAST.text(mixed)))
    assert "applies to --history" in refusal(
        book, factor_vol=0.2, vol_history=fields["vol_history"]
    )
