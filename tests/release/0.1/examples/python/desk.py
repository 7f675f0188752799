"""Prices a position and a DataFrame of them, and draws the book's risk in risk.png."""

import pandas as pd

import optmc

print(
    optmc.price(
        type="call", spot=100, strike=100, maturity=1, rate=0.05, vol=0.2, quantity=-1, paths=2e8
    )
)

book = pd.DataFrame(
    {
        "id": ["shares", "floor", "cap", "index put"],
        "underlying": ["ACME", "ACME", "ACME", "BRIX"],
        "type": ["stock", "put", "call", "put"],
        "strike": [None, 115, 140, 3900],
        "days": [None, 150, 150, 60],
        "quantity": [2000, 2000, -2000, -50],
    }
).set_index("id")
market = pd.DataFrame({"spot": [125, 4210.5], "vol": [0.26, 0.18]}, index=["ACME", "BRIX"])

priced = optmc.batch(book, market=market, rate="4%", greeks=True)
print(priced.to_frame()[["price", "std_error", "position_value", "position_delta"]])

factors = pd.DataFrame({"vol": [0.26, 0.18], "ACME": [1, 0.6], "BRIX": [0.6, 1]}, market.index)
risk = optmc.risk(book, market=market, rate="4%", factors=factors, horizon_days=10, confidence=0.99)
print(risk)
risk.plot().figure.savefig("risk.png")
