"""--report: one page that stands alone, shows the result, and keeps users' text as text."""

import csv
from pathlib import Path

import pytest
from pages import Page
from program import error_of, flags, job, result_of, run

REFERENCE = Path(__file__).resolve().parents[1] / "data" / "reference" / "risk"
RISK = ["risk", str(REFERENCE / "book.csv"), *flags(factors=REFERENCE / "factors.csv")]
HOSTILE = """</td><script>alert("x")</script><img src=x onerror='y'>&amp;"""


@pytest.fixture
def report(tmp_path):
    def make(words, code=0):
        path = tmp_path / "report.html"
        as_json = [] if "--format" in words else ["--format", "json"]
        result = result_of(run([*words, *as_json, "--report", str(path)]), code)
        return result, Page(path.read_text(encoding="utf-8"))

    return make


def number(text):
    return float(text.replace(",", ""))


def test_a_risk_report_marks_var_and_es_where_they_lie(report):
    result, page = report([*RISK, "--paths", "70000"])
    [tail] = result["tails"]
    assert number(page.after("VaR 95%")) == pytest.approx(tail["var"], abs=10)
    assert number(page.after("Expected shortfall 95%")) == pytest.approx(tail["es"], abs=10)
    zero, twenty_thousand = (float(page.labels[tick]["x"]) for tick in ("0", "20k"))
    for style, key in [("mark", "var"), ("mark dashed", "es")]:
        place = (float(page.all("line", style)[0]["x1"]) - zero) / (twenty_thousand - zero)
        assert 20_000 * place == pytest.approx(tail[key], abs=50)
    heights = {
        style: sum(float(bar["height"]) for bar in page.all("rect", style) if "y" in bar)
        for style in ("body", "tail")
    }
    assert heights["tail"] / sum(heights.values()) == pytest.approx(0.05, abs=0.01)
    assert page.says("the first 65,536 scenarios")
    assert page.all("polygon", "band")
    assert {part["id"] for part in tail["contributions"]} <= set(page.texts)


def test_a_price_report_shows_the_result_and_its_inputs_and_changes_no_number(report):
    result, page = report(job(quantity=-1, dividend="1.5%", greeks=True))
    assert number(page.after("Price per unit")) == pytest.approx(result["price"], abs=0.005)
    assert [page.after(name) for name in ("dividend", "model")] == ["1.5%", "black-scholes"]
    assert page.says("all 1,000 paths")
    assert {"VaR 95%", "ES 95%", "closed form", "delta", result["digest"]} <= set(page.texts)
    plain = result_of(run(job(quantity=-1, dividend="1.5%", greeks=True)))
    assert plain["digest"] == result["digest"]


@pytest.mark.parametrize(
    ("changes", "has_band", "caption"),
    [
        ({}, True, "in its 95% band"),
        ({"antithetic": True}, True, "band of their antithetic pairs"),
        ({"control_variate": True}, True, "Only the whole run's price has the control variate"),
        ({"generator": "sobol"}, False, "no band"),
    ],
)
def test_the_error_band_is_one_that_the_paths_support(report, changes, has_band, caption):
    _, page = report(job(paths=1024, **changes))
    assert bool(page.all("polygon", "band")) == has_band
    assert page.says(caption)


@pytest.mark.parametrize(
    "changes", [{"paths": 1}, {"vol": 0}, {"strike": 900}, {"spot": 1e300}, {"confidence": "none"}]
)
def test_a_result_with_little_to_draw_still_has_a_page(report, changes):
    result, page = report(job(**changes))
    assert page.after("digest") == result["digest"]


@pytest.mark.parametrize("command", ["price", "batch", "risk"])
def test_users_text_stays_text(report, tmp_path, command):
    book = tmp_path / "<b>.csv"
    with book.open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["id", "underlying", "type", "spot", "<i>"],
                [HOSTILE, HOSTILE, "stock", 100, 1],
                ["bad", HOSTILE, "stock", "<u>", 1],
            ]
        )
    words = {
        "price": job(id=HOSTILE, underlying=HOSTILE),
        "batch": ["batch", str(book), "--keep-going"],
        "risk": ["risk", str(book), "--keep-going", *flags(factor_vol=0.2, paths=1000)],
    }[command]
    _, page = report(words, code=0 if command == "price" else 3)
    assert HOSTILE in page.texts
    assert command == "price" or (page.says("'<u>'") and page.says("Partial result"))


@pytest.mark.parametrize(
    ("words", "rest", "value"),
    [
        (["batch"], "950 other positions", 950 * 951 / 2),
        (["risk", *flags(factor_vol=0.2, paths=100)], "981 other positions", 981 * 982 / 2),
    ],
)
def test_a_big_book_shows_its_largest_positions_and_sums_the_rest(
    report, tmp_path, words, rest, value
):
    book = tmp_path / "book.csv"
    book.write_text(
        "id,type,spot,quantity\n" + "".join(f"p{n},stock,1,{n}\n" for n in range(1, 1001))
    )
    _, page = report([*words, str(book)])
    assert ("p1000" in page.texts, "p900" in page.texts) == (True, False)
    assert number(page.after(rest)) == value


def test_a_report_that_cannot_be_written_is_refused_before_the_run(tmp_path):
    message = error_of(run(job(paths="1e15", report=tmp_path / "absent" / "report.html")))
    assert "--report: cannot write" in message
    same = tmp_path / "result.json"
    assert "is also the report file" in error_of(run(job(report=same, output=same)))
