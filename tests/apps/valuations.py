"""Values by NumPy that share no code with optmc, for many scenarios at once; and made-up moves."""

import datetime
import math

import numpy as np

normal = np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2)


def black(sign, forward, strike, total_vol, discount):
    d1 = np.log(forward / strike) / total_vol + total_vol / 2
    return (
        sign * discount * (forward * normal(sign * d1) - strike * normal(sign * (d1 - total_vol)))
    )


def european(sign, spot, strike, years, rate, vol, dividend=0):
    forward = spot * np.exp((rate - dividend) * years)
    return black(sign, forward, strike, vol * math.sqrt(years), np.exp(-rate * years))


def american(sign, spot, strike, years, rate, vol, dividend=0):
    """A binomial tree whose last step is Black's formula, extrapolated from two sizes."""
    spot, vol = (column[:, None] for column in np.broadcast_arrays(np.atleast_1d(spot), vol))

    def tree(steps):
        dt = years / steps
        up = np.exp(vol * math.sqrt(dt))
        chance = (math.exp((rate - dividend) * dt) - 1 / up) / (up - 1 / up)
        prices = spot * up ** np.arange(1 - steps, steps, 2)
        values = european(sign, prices, strike, dt, rate, vol, dividend)
        for _ in range(steps - 1):
            values = np.maximum(values, sign * (prices - strike))
            values = math.exp(-rate * dt) * (chance * values[:, 1:] + (1 - chance) * values[:, :-1])
            prices = prices[:, :-1] * up
        return np.maximum(values, sign * (prices - strike))[:, 0]

    return 2 * tree(400) - tree(200)


def down_and_out_call(spot, strike, barrier, years, rate, vol):
    """By reflection, for a barrier below the strike."""
    mirrored = european(1, barrier**2 / spot, strike, years, rate, vol)
    value = european(1, spot, strike, years, rate, vol)
    return np.where(
        spot > barrier, value - (barrier / spot) ** (2 * rate / vol**2 - 1) * mirrored, 0
    )


def autocallable(normals, shares, vols, times, rate, coupon, coupon_level, knock_in):
    """The built-in worst-of note. `normals` are correlated, by date, asset and path."""
    steps = np.diff(times, prepend=0)[:, None, None]
    vols = np.asarray(vols)[None, :, None]
    moves = (rate - vols**2 / 2) * steps + vols * np.sqrt(steps) * normals
    worsts = np.exp((np.log(shares)[None, :, None] + moves.cumsum(0)).min(1))
    alive, missed, value = np.ones(normals.shape[2], bool), 0, 0
    for time, worst in zip(times, worsts, strict=True):
        paid = coupon * (1 + missed) * (worst >= coupon_level) + (worst >= 1)
        missed = np.where(worst >= coupon_level, 0, missed + 1)
        value += math.exp(-rate * time) * (alive * paid).mean()
        alive &= worst < 1
    return value + math.exp(-rate * time) * (alive * np.where(worst >= knock_in, 1, worst)).mean()


def tail_of(losses, confidence):
    """VaR and ES as the manual defines them."""
    ordered = np.sort(losses)
    var = ordered[math.ceil(round(confidence * len(losses), 9)) - 1]
    return var, var + np.maximum(ordered - var, 0).mean() / (1 - confidence)


class Past:
    """Closes and implied vols on weekdays. Vols rise as prices fall."""

    def __init__(self, names, days, seed=1):
        dice = np.random.default_rng(seed)
        shocks = 0.6 * dice.standard_t(6, (days, 1)) + 0.7 * dice.normal(size=(days, len(names)))
        vol_shocks = -0.6 * shocks + 0.8 * dice.normal(size=shocks.shape)
        self.names = names
        self.closes = dict(zip(names, 50 * np.exp(0.015 * shocks.cumsum(0)).T, strict=True))
        self.vols = dict(zip(names, 0.3 * np.exp(0.04 * vol_shocks.cumsum(0)).T, strict=True))
        self.dates = np.busday_offset(datetime.date(2024, 1, 2), np.arange(days))

    def text(self, columns):
        rows = zip(self.dates, *columns.values(), strict=True)
        return "".join(",".join(map(str, row)) + "\n" for row in [["date", *columns], *rows])

    def flags(self, file):
        return {
            "history": file("closes.csv", self.text(self.closes)),
            "vol_history": file("ivs.csv", self.text(self.vols)),
            "method": "historical",
        }

    def growth(self, name, days):
        return self.closes[name][days:] / self.closes[name][:-days]

    def vol_ratio(self, name, days):
        return self.vols[name][days:] / self.vols[name][:-days]

    def way(self, name, days):
        """By scenario, the growth to each day's close."""
        windows = np.lib.stride_tricks.sliding_window_view(self.closes[name], days + 1)
        return windows[:, 1:] / windows[:, :1]
