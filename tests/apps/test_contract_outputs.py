"""What price, batch and contracts say of a trade: in JSON, CSV, on the terminal and in a report."""

import csv
import io
import math
import re
import shlex
from pathlib import Path
from statistics import NormalDist

import pytest
from pages import Page
from program import error_of, flags, job, price, result_of, run

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "autocallable"

NOTE = """\
# Called once spot >= level & <b>never</b> before </pre><script>
terms coupon, level = 100%

on dates:
    pay coupon
    if min(spot / initial) >= level:
        pay 1
        stop

on expiry:
    pay min(spot / initial)
"""
PRODUCT = "on expiry:\n    pay spot[1] * spot[2]\n"
MARKET = "underlying,spot,vol,dividend\nA,10,20%,1%\nB,4,30%,0\nUNUSED,1,10%,0\n"
NO_OPTION = {"type": None, "strike": None}
ON_TWO = NO_OPTION | {"spot": None, "vol": None, "underlyings": "A;B"}
ON_TWO |= {"market": "market.csv", "correlation": 0.5}
A_NOTE = NO_OPTION | {"contract": "note.contract", "term": "coupon=2%", "dates": "0.25;0.5;1"}
PRODUCT_PRICE = 10 * 4 * math.exp(0.05 - 0.01 + 0.5 * 0.2 * 0.3)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("note.contract").write_text(NOTE)
    Path("product.contract").write_text(PRODUCT)
    Path("market.csv").write_text(MARKET)
    Path("book.csv").write_text(
        "id,underlying,underlyings,contract,type,strike,quantity\n"
        "pair,,A;B,product.contract,,,-3\n"
        "shares,A,,,stock,,7\n"
    )


def batch(**changes):
    fields = {"market": "market.csv", "correlation": 0.5, "rate": 0.05, "maturity": 1}
    return ["batch", "book.csv", *flags(**fields | {"paths": 4000, "format": "json"} | changes)]


def text_of(words, **options):
    done = run(words, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def page_of(words):
    text_of([*words, "--report", "report.html"])
    return Page(Path("report.html").read_text(encoding="utf-8"))


def within_errors(estimate, exact):
    return abs(estimate["value"] - exact) <= 4 * estimate["std_error"] + 1e-6


def numbers(cell):
    return [float(item) for item in cell.split(";")]


def test_the_input_has_what_the_trade_uses_and_nothing_else():
    given = price(**A_NOTE | ON_TWO, initial="11;3.5", substeps=2)["input"]
    assert given["contract"] == "note.contract"
    assert given["contract_text"] == NOTE
    assert given["terms"] == {"coupon": 0.02, "level": None}
    assert (given["underlyings"], given["initial"]) == (["A", "B"], [11, 3.5])
    assert (given["dates"], given["substeps"], given["correlation"]) == ([0.25, 0.5, 1], 2, 0.5)
    assert [asset.pop("forward") for asset in given["market"]] == pytest.approx(
        [10.408108, 4.205084]
    )
    assert given["market"] == [
        {"underlying": "A", "spot": 10, "vol": 0.2, "dividend": 0.01},
        {"underlying": "B", "spot": 4, "vol": 0.3, "dividend": 0},
    ]
    unused = {"type", "strike", "spot", "vol", "dividend", "steps", "payoff", "weights", "barrier"}
    assert not unused & set(given)


def test_a_built_in_contract_is_echoed_by_name_with_its_weights():
    given = price(**ON_TWO | {"payoff": "basket", "type": "put", "strike": 7})["input"]
    assert (given["payoff"], given["type"], given["strike"]) == ("basket", "put", 7)
    assert given["weights"] == [0.5, 0.5]
    assert not {"contract", "contract_text", "spot", "steps"} & set(given)


def test_a_default_of_the_contracts_is_null_and_one_of_the_programs_is_stated():
    Path("low.contract").write_text(
        "terms strike = 1, weights = 2\non expiry:\n    pay weights * low - strike\n"
    )
    given = price(**NO_OPTION, contract="low.contract")["input"]
    assert (given["terms"], given["monitoring"]) == (
        {"strike": None, "weights": None},
        "continuous",
    )
    assert not {"strike", "weights"} & set(given)


def test_a_plain_position_has_none_of_a_trades_keys():
    result = price(greeks=True, backend="cpu")
    assert "cash_flows" not in result
    assert list(result["greeks"]) == ["delta", "gamma", "vega", "theta", "rho"]
    assert not {"terms", "market", "dates"} & set(result["input"])
    assert (result["run"]["kernels_compiled"], result["run"]["compile_seconds"]) == (0, 0)
    assert (
        text_of(job(format="csv")).splitlines()[0].endswith(",full_digest,rate,forward,vol,method")
    )


def test_the_cash_flows_discount_to_the_price_and_the_first_is_black_scholes():
    paths = 40_000
    result = price(**A_NOTE, paths=paths)
    flows = result["cash_flows"]
    assert [flow["time"] for flow in flows] == [0.25, 0.5, 1]
    discounted = sum(flow["payment"] * math.exp(-0.05 * flow["time"]) for flow in flows)
    assert discounted == pytest.approx(result["price"], rel=1e-10)
    called = NormalDist().cdf((0.05 - 0.2**2 / 2) * 0.25 / (0.2 * 0.5))
    assert flows[0]["stopped"] == pytest.approx(called, abs=4 * 0.5 / math.sqrt(paths))
    assert flows[0]["payment"] == pytest.approx(0.02 + flows[0]["stopped"], rel=1e-10)

    [row] = csv.DictReader(io.StringIO(text_of(job(**A_NOTE, paths=paths, format="csv"))))
    for key in ("time", "payment", "stopped"):
        assert numbers(row[f"cash_flow_{key}"]) == [flow[key] for flow in flows]


def test_cash_flows_keep_the_dates_that_were_given():
    dates = ["2027-07-15", "2028-01-14"]
    dated = A_NOTE | {"dates": ";".join(dates), "maturity": None, "expiry": dates[-1]}
    dated |= {"valuation_date": "2027-01-15"}
    flows = price(**dated)["cash_flows"]
    assert [flow["date"] for flow in flows] == dates
    assert [flow["time"] for flow in flows] == [181 / 365, 364 / 365]
    row = re.search(r"^2027-07-15 +(\S+) +(\S+)%$", text_of(job(**dated, format="table")), re.M)
    assert float(row[1]) == pytest.approx(flows[0]["payment"], abs=1e-3)
    assert float(row[2]) == pytest.approx(100 * flows[0]["stopped"], abs=0.005)


def test_the_greeks_by_underlying_of_a_product_of_two_prices():
    fields = ON_TWO | {"contract": "product.contract", "greeks": True, "paths": 20_000}
    a, b = price(**fields)["greeks"]["by_underlying"]
    assert (a["underlying"], b["underlying"]) == ("A", "B")
    assert within_errors(a["delta"], PRODUCT_PRICE / 10)
    assert within_errors(b["delta"], PRODUCT_PRICE / 4)
    assert within_errors(a["vega"], PRODUCT_PRICE * 0.5 * 0.3)
    assert [gamma["other"] for gamma in a["gamma"]] == ["A", "B"]
    assert within_errors(a["gamma"][0], 0)
    assert within_errors(a["gamma"][1], PRODUCT_PRICE / 40)

    [row] = csv.DictReader(io.StringIO(text_of(job(**fields, format="csv"))))
    assert row["underlying"] == "A;B"
    assert numbers(row["delta_by_underlying"]) == [a["delta"]["value"], b["delta"]["value"]]
    assert numbers(row["vega_by_underlying_std_error"])[1] == b["vega"]["std_error"]
    shown = re.search(r"^B +(\S+) \+/-", text_of(job(**fields, format="table")), re.M)
    assert float(shown[1]) == pytest.approx(b["delta"]["value"], abs=b["delta"]["std_error"])


def test_a_books_totals_give_each_underlying_its_part_of_a_trades_greeks():
    result = result_of(run(batch(greeks=True)))
    pair = result["positions"][0]
    a, b = pair["greeks"]["by_underlying"]
    total = result["total"]
    groups = {group["underlying"]: group for group in total["by_underlying"]}
    assert set(groups) == {"A", "B", "A;B"}
    assert pair["underlying"] == "A;B"
    assert groups["A"]["position_delta"] == pytest.approx(7 - 3 * a["delta"]["value"])
    assert groups["B"]["position_delta"] == pytest.approx(-3 * b["delta"]["value"])
    assert [groups[name]["value"] for name in ("A", "B")] == [70, 0]
    assert groups["A;B"]["value"] == -3 * pair["price"]
    assert groups["A;B"]["position_delta"] is total["position_delta"] is None
    vega = -3 * pair["greeks"]["vega"]["value"] / 100
    assert total["position_vega_per_point"] == pytest.approx(vega)
    table = text_of(batch(greeks=True, format="table"))
    assert re.search(r"^pair +A;B +product\.contract +-3 ", table, re.M)


def test_a_contract_that_never_pays_above_0_is_not_said_to_have_paid_nothing():
    Path("short.contract").write_text("on expiry:\n    pay -max(100 - spot, 0)\n")
    fields = NO_OPTION | {"contract": "short.contract", "paths": 20_000}
    table = text_of(job(**fields, format="table"))
    value, error = re.search(r"Price per unit +(\S+) \+/- (\S+)", table).groups()
    assert float(value) == pytest.approx(-5.573526, abs=4 * float(error))
    shares = [float(share) for share in re.findall(r" (\S+)%  #", table)]
    assert sum(shares) == pytest.approx(100, abs=0.5)
    page = page_of(job(**fields))
    assert not page.says("no path paid")


def test_the_report_draws_the_cash_flows_and_shows_the_contract_as_text():
    fields = A_NOTE | ON_TWO | {"greeks": True}
    page = page_of(job(**fields))
    assert page.after("Contract: note.contract") == NOTE.strip()
    assert page.after("term") == "coupon=2%"
    assert not {"payoff", "spot", "strike"} & set(page.texts[page.texts.index("Inputs") :])
    assert page.says("Gamma of each pair")
    heights = [float(bar["height"]) for bar in page.all("rect", "body")[-3:]]
    payments = [flow["payment"] for flow in price(**fields)["cash_flows"]]
    scale = heights[0] / payments[0]
    assert heights == pytest.approx([scale * payment for payment in payments], abs=0.02)


def test_a_books_report_has_its_contracts_and_their_cash_flows():
    page = page_of(batch())
    assert page.after("Contract: product.contract") == PRODUCT.strip()
    assert page.says("from its 1 contract,")


def test_many_dates_and_underlyings_still_fit_the_screen():
    names = [f"S{number}" for number in range(30)]
    Path("market.csv").write_text("underlying,spot,vol\n" + "".join(f"{n},1,0.2\n" for n in names))
    Path("coupons.contract").write_text("on dates:\n    pay 1\n")
    fields = ON_TWO | {"underlyings": ";".join(names), "contract": "coupons.contract"}
    table = text_of(job(**fields, steps=100, paths=100, format="table"))
    assert "on S0, S1, S2 and 27 others" in table
    assert len(table.splitlines()) < 60
    assert max(map(len, table.splitlines())) <= 80
    payments = re.findall(r"^[\d.]+(?: to [\d.]+)? +(\d+)$", table, re.M)
    assert sum(map(int, payments)) == 100


def test_a_mistake_keeps_its_line_and_caret_on_the_terminal():
    Path("bad.contract").write_text("on expiry:\n    pay spto\n")
    done = run(job(**NO_OPTION, contract="bad.contract"))
    assert "bad.contract" in error_of(done)
    line, caret = done.stderr.splitlines()[-2:]
    assert caret.index("^") == line.index("spto")


def test_each_listed_contract_is_a_payoff_and_its_text_gives_the_same_bits():
    listed = result_of(run(["contracts", "--format", "json"]))["contracts"]
    by_name = {contract["name"]: contract for contract in listed}
    assert {"basket", "spread", "autocallable", "tarf", "asian"} <= set(by_name)
    table = " ".join(text_of(["contracts"]).split())
    for name, contract in by_name.items():
        assert contract["text"].startswith("# " + contract["summary"])
        assert f"{name} {contract['summary']}" in table
    assert by_name["autocallable"]["optional_terms"] == ["call_level"]

    Path("mine.contract").write_text(text_of(["contracts", "worst-of"]))
    fields = ON_TWO | {"type": "put", "strike": 5}
    copied = price(**fields, contract="mine.contract")
    assert copied["digest"] == price(**fields, payoff="worst-of")["digest"]
    assert "did you mean cliquet?" in error_of(run(["contracts", "cliqet"]))


def test_the_readme_shows_the_example_and_its_command_prices_the_books_first_row():
    readme = (ROOT / "README.md").read_text()
    assert (EXAMPLE / "step-down.contract").read_text() in readme
    command = re.findall(r"^\$ optmc (price --contract (?:.*\\\n)*.*)", readme, re.M)[0]
    small = flags(paths=2000, format="json")
    alone = result_of(run([*shlex.split(command.replace("\\\n", "")), *small], cwd=ROOT))
    market = flags(market=EXAMPLE, valuation_date="2027-01-15", rate="4%")
    book = result_of(run(["batch", str(EXAMPLE / "book.csv"), *market, *small]))
    assert book["positions"][0]["price"] == alone["price"]
    assert (book["total"]["positions"], book["warnings"], book["unread_columns"]) == (4, [], [])
