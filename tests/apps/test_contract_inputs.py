"""Contracts, terms, lists and markets, from flags, config files, books and folders."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from program import error_of, flags, numbers_of, result_of, run

DATA = Path(__file__).parents[1] / "data" / "contracts"
TODAY = "2027-01-15"
COUPONS = "terms coupon, bonus = 0\nschedule paydays\non paydays:\n    pay coupon + bonus\n"
FAULTY = "terms floor\non expiry:\n    pay log(spot - floor)\n"
ONE = {"spot": 100, "vol": 0.2}
BASKET = {"payoff": "basket", "type": "call", "strike": 100, "underlyings": "S01;S02"}


def words(command="price", *more, **fields):
    usual = {"maturity": 1, "rate": 0, "paths": 1024, "format": "json", "quiet": True}
    return [command, *map(str, more), *flags(**usual | fields)]


def priced(*more, **fields):
    return result_of(run(words("price", *more, **fields)))


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    (tmp_path / "coupons.contract").write_text(COUPONS)
    (tmp_path / "faulty.contract").write_text(FAULTY)
    return tmp_path


def reference_book(paths, ranks=None):
    options = flags(market=DATA, valuation_date=TODAY, paths=paths, format="json")
    return result_of(run(["batch", str(DATA / "book.csv"), *options], ranks))


def test_the_reference_book_is_priced_within_5_errors():
    with (DATA / "book.csv").open() as file:
        rows = list(csv.DictReader(file))
    result = reference_book(2**16)
    assert result["unread_columns"] == ["ref_price", "ref_error", "ref_method"]
    positions = {position["id"]: position for position in result["positions"]}
    for row in rows:
        found = positions[row["id"]]
        allowed = 5 * found["std_error"] + float(row["ref_error"])
        assert abs(found["price"] - float(row["ref_price"])) <= allowed, row["id"]


def test_ranks_get_the_same_trades_and_market():
    alone, shared = reference_book(1024), reference_book(1024, ranks=2)
    assert shared["positions"] == alone["positions"]
    job = words(market=DATA, **BASKET)
    assert numbers_of(result_of(run(job, 2))) == numbers_of(result_of(run(job)))


def test_a_row_gets_the_bits_of_price_whatever_the_other_rows_are(folder):
    rows = [BASKET | {"weights": weights} for weights in ([0.25, 0.75], [0.75, 0.25])]
    rows += [BASKET | {"underlyings": ["S02", "S01"], "weights": [1, 2]}]
    rows += [{"underlying": "S03", "type": "put", "strike": 100}]
    (folder / "book.json").write_text(json.dumps(rows))
    result = result_of(run(words("batch", folder / "book.json", market=folder)))
    for row, position in zip(rows, result["positions"], strict=True):
        cells = {k: ";".join(map(str, v)) if isinstance(v, list) else v for k, v in row.items()}
        assert position["full_digest"] == priced(market=folder, **cells)["full_digest"]
    assert len({position["price"] for position in result["positions"]}) == len(rows)


def test_terms_come_from_flags_and_a_config_file_and_flags_win(folder):
    config = folder / "job.ini"
    config.write_text(
        "term = coupon=9%\nterm = bonus = 1%  # a year\nterm = paydays=0.5;2027-12-15\n"
    )
    contract = folder / "coupons.contract"
    result = priced(
        "--term", "coupon=2%", config=config, contract=contract, valuation_date=TODAY, **ONE
    )
    assert result["price"] == pytest.approx(2 * 0.03)
    assert [flow["time"] for flow in result["cash_flows"]][:2] == [0.5, 334 / 365]


def test_a_built_in_term_is_a_flag_and_a_config_key(folder):
    (folder / "job.ini").write_text("Vol Strike = 20%\ndates = 0.5;1   ; half-yearly\n")
    swap = ONE | {"payoff": "variance-swap"}
    digests = {
        priced("--term", "vol_strike=0.2", steps=2, **swap)["digest"],
        priced(vol_strike=0.2, dates="0.5;1", **swap)["digest"],
        priced(config=folder / "job.ini", **swap)["digest"],
    }
    assert len(digests) == 1


def test_a_list_with_commas_or_cut_by_a_comment_is_refused():
    assert "'A,B' is not allowed" in error_of(run(words(**BASKET | ONE | {"underlyings": "A,B"})))
    done = run(words(config="-", market=DATA), input="underlyings = S01 ; S02\n")
    assert "line 1: '; S02' may be a comment or a part of the list" in error_of(done)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ([], "coupon: missing: the contract needs it: give --term coupon=VALUE"),
        (
            ["--term", "cuopon=1"],
            "'cuopon' is not a term of the contract here: did you mean coupon",
        ),
        (["--term", "coupon"], "--term: 'coupon' is not allowed"),
        (["--term", "coupon=1", "--term", "coupon=2"], "'coupon' is given twice"),
        (["--term", "coupon=1,5"], "coupon: '1,5' is not allowed"),
        (["--term", "coupon=1", "--strike", "9"], "--strike: '9' would not be used"),
        (["--term", "coupon=1", "--payoff", "asian"], "cannot be given with --payoff"),
        (["--term", "coupon=1", "--dates", "2027-06-18"], "--valuation-date: missing"),
        (["--term", "coupon=1", "--dates", "1", "--steps", "2"], "cannot be given with --steps"),
        (["--term", "coupon=1", "--correlation", "0.5"], "only with several underlyings"),
    ],
)
def test_bad_flags_beside_a_contract_are_refused(folder, more, said):
    job = words("price", "--term", "paydays=1", *more, contract=folder / "coupons.contract", **ONE)
    assert said in error_of(run(job))


def test_price_takes_a_value_from_the_market_before_its_flag():
    option = {"type": "call", "strike": 100}
    result = priced(market=DATA / "market.csv", underlying="s02", vol=0.9, **option)
    assert result["digest"] == priced(spot=110.1, dividend=0.0073, vol=0.188, **option)["digest"]
    assert "--vol is not used" in result["warnings"][0]
    assert "has no row for 'S99'" in error_of(run(words(market=DATA, underlying="S99", **option)))


def test_correlations_come_from_the_folder_a_file_or_a_flag():
    market = DATA / "market.csv"
    digests = {
        priced(market=DATA, **BASKET)["digest"],
        priced(market=market, correlations=DATA / "correlations.csv", **BASKET)["digest"],
        priced(market=market, correlation="44%", **BASKET)["digest"],
    }
    assert len(digests) == 1
    other = priced(market=DATA, correlation=0.9, **BASKET)
    assert other["digest"] not in digests
    assert "correlations.csv: not read" in other["warnings"][0]
    assert "need --correlations FILE" in error_of(run(words(market=market, **BASKET)))
    both = words(market=market, correlations=DATA / "correlations.csv", correlation=0, **BASKET)
    assert "cannot be given with --correlations" in error_of(run(both))


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("curves.csv", "curves.csv: no column is a rate"),
        ("Dividends.json", "Dividends.json: no column is an amount"),
        ("market.json", "could each be the market"),
    ],
)
def test_a_folder_with_a_table_that_cannot_be_read_is_refused(folder, name, said):
    (folder / name).write_text("a,b\n1,2\n")
    assert said in error_of(run(words(market=folder, **BASKET)))


def test_a_folder_with_a_misnamed_table_warns(folder):
    (folder / "curve.csv").write_text("tenor,rate\n1Y,3%\n")
    assert "curve.csv: not read" in priced(market=folder, **BASKET)["warnings"][0]


@pytest.mark.parametrize("name", ["market.csv", "correlations.csv", "tarf.contract"])
@pytest.mark.parametrize("output", ["output", "report", "checkpoint"])
def test_no_output_overwrites_a_table_of_the_folder_or_a_contract(folder, name, output):
    options = flags(market=".", valuation_date=TODAY, keep_going=True, quiet=True, **{output: name})
    assert "is also the" in error_of(run(["batch", "book.csv", *options], cwd=folder))
    assert (folder / name).read_bytes() == (DATA / name).read_bytes()


def test_a_contract_that_cannot_be_read_spoils_only_its_rows(folder):
    (folder / "typo.contract").write_text("on expiry:\n    pay spto\n")
    (folder / "plain.contract").write_text("on expiry:\r\n    pay 2\r\n", encoding="utf-16")
    book = (
        "contract,type,strike\ntypo.contract,,\nabsent.contract,,\nplain.contract,,\nT7,call,90\n"
    )
    (folder / "book.csv").write_text(book)
    result = result_of(run(words("batch", folder / "book.csv", keep_going=True, **ONE)), 3)
    typo, absent = result["errors"]
    assert (typo["line"], absent["line"], absent["code"]) == (2, 3, "unreadable")
    assert "typo.contract, line 2" in typo["message"]
    assert [position["line"] for position in result["positions"]] == [4, 5]
    assert result["positions"][0]["price"] == 2
    assert result["positions"][1]["id"] == "T7"


@pytest.mark.parametrize("ranks", [None, 2])
def test_keep_going_survives_contracts_that_fail_on_some_paths(folder, ranks):
    floors = [0, 100, 1, 90, 2]
    rows = "".join(f"same,faulty.contract,{floor}\n" for floor in floors)
    (folder / "book.csv").write_text("id,contract,floor\n" + rows)
    job = words("batch", folder / "book.csv", **ONE)
    assert "book.csv, line 3: " in error_of(run(job, ranks))
    done = run([*job, "--keep-going"], ranks)
    result = result_of(done, 3)
    faults = [(error["line"], error["code"]) for error in result["errors"]]
    assert faults == [(3, "contract-fault"), (5, "contract-fault")]
    assert "faulty.contract, line 3" in done.stderr
    alone = priced("--term", "floor=2", contract=folder / "faulty.contract", **ONE)
    assert result["positions"][-1]["full_digest"] == alone["full_digest"]


def test_risk_needs_a_factor_for_each_underlying_of_a_list(folder):
    book = "underlying,underlyings,payoff\nS01,,vanilla\n,S01;S02,basket\n"
    job = words("risk", "-", market=folder, factor_vol=0.2, type="call", strike=100, quiet=True)
    assert "this one is on 'S01', 'S02'" in error_of(run(job, input=book))
