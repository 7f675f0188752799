"""Writes desk.xlsx beside this script: a made-up desk's trades, and its market on 15 January 2027.

No name, position or price in it is real. It needs openpyxl.
"""

import math
import random
from datetime import date, timedelta
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Font, PatternFill

Value = str | float | date | None
Row = dict[str, Value]

TODAY = date(2027, 1, 15)
HOLIDAYS = [date(2026, 11, 26), date(2026, 12, 25), date(2027, 1, 1), date(2027, 3, 26)]
HOLIDAYS += [date(2027, 11, 25), date(2027, 12, 24), date(2028, 4, 14), date(2028, 12, 25)]
SPOTS = {"ACME": 125.0, "BRIX": 4210.5, "ELBE": 58.4}
VOLS = {"ACME": 0.27, "BRIX": 0.18, "ELBE": 0.24}  # at the money
TENORS = {"1M": 1 / 12, "3M": 0.25, "6M": 0.5, "1Y": 1, "18M": 1.5, "2Y": 2, "3Y": 3}
PERCENT = "0.00%"
FORMATS = dict.fromkeys(["vol", "rate", "dividend", "coupon", "coupon_level", "knock_in"], PERCENT)
FORMATS |= {"quantity": "#,##0"}


def trades() -> list[Row]:
    def trade(name: str, desk: str, on: str, kind: str | None, quantity: int, **more: Value) -> Row:
        payoff = "vanilla" if kind in ("call", "put") else None
        row: Row = {"id": name, "desk": desk, "underlying": on, "type": kind, "payoff": payoff}
        return row | {"quantity": quantity} | more

    june, december = date(2027, 6, 18), date(2027, 12, 17)
    asian: Row = {"payoff": "asian", "start": date(2026, 7, 15), "frequency": "monthly"}
    barrier: Row = {"payoff": "barrier", "start": date(2026, 10, 15), "monitoring": "daily"}
    barrier |= {"barrier": 95, "barrier_type": "down-out", "rebate": 1.5}
    note: Row = {"payoff": "autocallable", "frequency": "quarterly"}
    note |= {"underlying": None, "underlyings": "ACME;BRIX", "expiry": date(2029, 1, 15)}
    note |= {"coupon": 0.02, "coupon_level": 0.8, "knock_in": 0.65}
    return [
        trade("collar-stock", "Flow", "ACME", "stock", 2000),
        trade("collar-put", "Flow", "ACME", "put", 2000, strike=115, expiry=june),
        trade("collar-call", "Flow", "ACME", "call", -2000, strike=140, expiry=june),
        trade("index-put", "Flow", "BRIX", "put", 80, strike=3800, expiry=december),
        trade("elbe-call", "Flow", "ELBE", "call", 10_000, strike=60, expiry=december),
        trade("acme-asian", "Exotics", "ACME", "call", 5000, strike=120, expiry=date(2027, 7, 15))
        | asian,
        trade(
            "acme-knock-out", "Exotics", "ACME", "put", -3000, strike=125, expiry=date(2027, 4, 15)
        )
        | barrier,
        trade("worst-of-note", "Exotics", "", None, -250_000) | note,
        trade("elbe-forward", "Hedges", "ELBE", "forward", -5000, strike=57, expiry=december),
        trade(
            "index-future", "Hedges", "BRIX", "future", 25, strike=4180, expiry=date(2027, 3, 19)
        ),
        trade("euro-put", "Hedges", "EURUSD", "put", 250_000, strike=1.08, expiry=june),
    ]


def market() -> list[Row]:
    return [
        {"underlying": "ACME", "currency": "USD", "spot": SPOTS["ACME"]},
        {"underlying": "BRIX", "currency": "USD", "spot": SPOTS["BRIX"], "dividend": 0.018},
        {"underlying": "ELBE", "currency": "EUR", "spot": SPOTS["ELBE"], "dividend": 0.025},
        {
            "underlying": "EURUSD",
            "currency": "USD",
            "spot": 1.095,
            "vol": 0.079,
            "model": "garman-kohlhagen",
        },
    ]


def curves() -> list[Row]:
    ends = {"USD": (0.043, 0.036), "EUR": (0.021, 0.026)}  # the short rate, and the long
    return [
        {
            "currency": currency,
            "tenor": tenor,
            "rate": round(long + (short - long) * math.exp(-years), 4),
        }
        for currency, (short, long) in ends.items()
        for tenor, years in TENORS.items()
    ]


def dividends() -> list[Row]:
    return [
        {"underlying": "ACME", "ex_date": date(year, month, 10), "amount": amount}
        for year, amount in [(2027, 0.38), (2028, 0.4), (2029, 0.42)]
        for month in (2, 5, 8, 11)
    ]


def smile(at_the_money: float, years: float, moneyness: float) -> float:
    """Gatheral and Jacquier's SSVI, which has no arbitrage with these numbers."""
    rho, variance = -0.55, at_the_money**2 * years
    x = 0.9 / math.sqrt(variance * (1 + variance)) * (math.log(moneyness) - 0.02 * years)
    return math.sqrt(variance / 2 * (1 + rho * x + math.sqrt((x + rho) ** 2 + 1 - rho**2)) / years)


def vols() -> list[Row]:
    rows: list[Row] = []
    for name, vol in VOLS.items():
        for tenor, years in TENORS.items():
            for deviations in range(-5, 4):
                strike = float(f"{SPOTS[name] * math.exp(deviations / 2 * vol * years**0.5):.3g}")
                quote = round(smile(vol, years, strike / SPOTS[name]), 4)
                rows.append({"underlying": name, "tenor": tenor, "strike": strike, "vol": quote})
    return rows


def correlations() -> list[Row]:
    matrix = [[1, 0.65, 0.4], [0.65, 1, 0.55], [0.4, 0.55, 1]]
    return [
        {"underlying": name, **dict(zip(SPOTS, row, strict=True))}
        for name, row in zip(SPOTS, matrix, strict=True)
    ]


def fixings() -> list[Row]:
    """A random walk back from today's spot."""
    dice, price = random.Random(2027), SPOTS["ACME"]
    rows: list[Row] = []
    for day in (TODAY - timedelta(days) for days in range(185)):
        if day.weekday() < 5 and day not in HOLIDAYS:
            rows.append({"date": day, "ACME": round(price, 2)})
            price *= math.exp(dice.gauss(0, 0.01))
    return rows[::-1]


def add_sheet(workbook: Workbook, name: str, rows: list[Row]) -> None:
    sheet = workbook.create_sheet(name)
    headers = list(dict.fromkeys(header for row in rows for header in row))
    sheet.append(headers)
    for row in rows:
        sheet.append([row.get(header) for header in headers])
    for header, (top, *cells) in zip(headers, sheet.iter_cols(), strict=True):
        top.font, top.fill = Font(bold=True), PatternFill("solid", fgColor="DDE6F3")
        widest = max(len(str(cell.value)) for cell in [top, *cells])
        sheet.column_dimensions[top.column_letter].width = widest + 4
        for cell in cells:
            cell.number_format = FORMATS.get(header, cell.number_format)
    sheet.freeze_panes = "A2"


def main() -> None:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    add_sheet(workbook, "book", trades())
    for table in (market, curves, dividends, vols, correlations, fixings):
        add_sheet(workbook, table.__name__, table())
    add_sheet(workbook, "holidays", [{"date": day} for day in HOLIDAYS])
    workbook.properties.creator = "optmc"
    workbook.properties.title = "A made-up desk"
    workbook.save(Path(__file__).with_name("desk.xlsx"))


if __name__ == "__main__":
    main()
