"""Prices and Greeks that share no code with optmc, by quadrature, images and Fourier inversion.

A position is a dict of optmc's fields. A figure that cannot be had here is NaN.
"""

import math

import numpy as np

NODES, WEIGHTS = np.polynomial.legendre.leggauss(12)
GREEKS = ["delta", "gamma", "vega", "theta", "rho"]


def erfc(x):
    return np.frompyfunc(math.erfc, 1, 1)(x).astype(float) if np.ndim(x) else math.erfc(x)


def panels(edges):
    """The nodes and weights of a Gauss rule on each interval."""
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + NODES)).ravel(), (half * WEIGHTS).ravel()


def even_panels(low, high, width, most=150):
    count = math.ceil((high - low) / width)
    if not 0 < count <= most:
        raise ArithmeticError("too many panels")
    return panels(np.linspace(low, high, count + 1))


def between(low, high):
    """The chance that a normal lies between two bounds, accurate in either tail."""
    side = np.where(low > 0, 1, -1) / math.sqrt(2)
    return np.where(low < high, abs(erfc(low * side) - erfc(high * side)) / 2, 0)


def density(z):
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)


class Walk:
    """The log price (under Bachelier, the price), whose moves are mixtures of normals."""

    def __init__(self, p):
        self.p = p
        self.normal = p["model"] == "bachelier"
        self.sign = 1 if p["type"] == "call" else -1
        self.carry = p["rate"] - p.get("dividend", 0) - p.get("foreign_rate", 0)
        if p["model"] in ("black76", "bachelier"):
            self.carry = 0
        self.vol = p.get("vol", 0)
        self.intensity = p.get("jump_intensity", 0)
        self.jump = p.get("jump_mean", 0), p.get("jump_vol", 0) ** 2
        from_jumps = self.intensity * math.expm1(self.jump[0] + self.jump[1] / 2)
        self.drift = 0 if self.normal else self.carry - self.vol**2 / 2 - from_jumps

    def level(self, price):
        return price if self.normal else math.log(price) if price > 0 else -math.inf

    def moves(self, years):
        """The weight, mean and deviation of each normal in a move."""
        count = self.intensity * years
        for n in range(int(3 * count + 12 * math.sqrt(count)) + 8 if count else 1):
            weight = math.exp(n * math.log(count) - count - math.lgamma(n + 1)) if count else 1
            variance = self.vol**2 * years + n * self.jump[1]
            yield weight, self.drift * years + n * self.jump[0], math.sqrt(variance)

    def density(self, move, years):
        return sum(w * density((move - mean) / s) / s for w, mean, s in self.moves(years))

    def reach(self, years):
        return max(abs(mean) + 8 * s + s * s * (not self.normal)
                   for w, mean, s in self.moves(years) if w > 1e-11)  # fmt: skip

    def amounts(self, start, years, low, high):
        """The means of the last price and of 1, over the paths that end between two levels."""
        asset = cash = 0
        for weight, mean, s in self.moves(years):
            a, b = (low - start - mean) / s, (high - start - mean) / s
            cash += weight * between(a, b)
            if self.normal:
                asset += (start + mean) * between(a, b) + s * (density(a) - density(b))
            else:
                asset += weight * np.exp(start + mean + s * s / 2) * between(a - s, b - s)
        return asset, cash

    def option(self, start, years, low=-math.inf, high=math.inf):
        strike = self.level(self.p["strike"])
        low, high = (max(low, strike), high) if self.sign > 0 else (low, min(high, strike))
        if low >= high:
            return 0 * start
        asset, cash = self.amounts(start, years, low, high)
        digital = self.p["payoff"] == "digital"
        return cash if digital else self.sign * (asset - self.p["strike"] * cash)

    def log_transform(self, z, gaps):
        """log E exp(z A), where A is the mean move of the log price to the ends of these gaps."""
        total = 0
        for i, years in enumerate(gaps):
            w = z * (len(gaps) - i) / len(gaps)
            jumps = self.intensity * np.expm1(w * self.jump[0] + w * w * self.jump[1] / 2)
            total += years * (self.drift * w + self.vol**2 * w * w / 2 + jumps)
        return total


class Fourier(Walk):
    """The geometric average over some dates, by Gil-Pelaez's inversion."""

    def __init__(self, p, gaps):
        super().__init__(p)
        self.gaps = gaps

    def log_transform(self, z, gaps):
        if self.p["model"] != "heston":
            return super().log_transform(z, gaps)
        v0, kappa, theta, xi, rho = (self.p[k] for k in ("v0", "kappa", "theta", "xi", "rho"))
        a = b = 0
        for i, years in reversed(list(enumerate(gaps))):
            w = z * (len(gaps) - i) / len(gaps)
            beta = kappa - rho * xi * w
            d = np.sqrt(beta**2 - xi**2 * (w * w - w))
            low, high = (beta - d) / xi**2, (beta + d) / xi**2
            g = (b - low) / (b - high)
            decayed = g * np.exp(-d * years)
            a += years * (self.carry * w + kappa * theta * low)
            a -= 2 * kappa * theta / xi**2 * np.log((1 - decayed) / (1 - g))
            b = (low - high * decayed) / (1 - decayed)
        return a + b * v0

    def amounts(self, start, _years, low, high):
        forward = math.exp(self.log_transform(np.array(1 + 1e-30j), self.gaps).real)
        far = next(u for u in 2.0 ** np.arange(30) if u > 1e8 or
                   self.log_transform(np.array(1j * u), self.gaps).real < -30)  # fmt: skip

        def above(level, tilt):
            if math.isinf(level):
                return float(level < 0)
            x = level - start
            width = min(far / 100, 3 / (abs(x) + abs(math.log(forward)) + 1e-9))
            u, w = even_panels(width, far, width, most=2000)
            u0, w0 = panels(np.append(0, width * 0.5 ** np.arange(16)[::-1]))
            u, w = np.append(u0, u), np.append(w0, w)
            wave = np.exp(self.log_transform(tilt + 1j * u, self.gaps) - 1j * u * x)
            return 0.5 + w @ (wave.imag / u) / math.pi / forward**tilt

        asset, cash = (above(low, tilt) - above(high, tilt) for tilt in (1, 0))
        return math.exp(start) * forward * asset, cash


def knocked_out(walk, start, gaps):
    p = walk.p
    barrier, years = walk.level(p["barrier"]), sum(gaps)
    side = 1 if p["barrier_type"].startswith("down") else -1
    alive = (barrier, math.inf) if side > 0 else (-math.inf, barrier)
    if side * (start - barrier) <= 0:
        return 0
    if p["monitoring"] == "continuous":
        if p["model"] == "heston" and (p["rho"] or walk.carry):
            return math.nan  # only then is the price a Brownian motion on an independent clock
        tilt = -1 if p["model"] == "heston" else 2 * walk.drift / walk.vol**2
        image = walk.option(2 * barrier - start, years, *alive)
        return walk.option(start, years, *alive) - math.exp(tilt * (barrier - start)) * image
    if len(gaps) == 1:
        return walk.option(start, years, *alive)
    if p["model"] == "heston":
        return math.nan
    low, high = max(alive[0], start - walk.reach(years)), min(alive[1], start + walk.reach(years))
    x, w = even_panels(low, high, 2.5 * walk.vol * math.sqrt(gaps[1]), most=60)
    step = walk.density(x[None, :] - x[:, None], gaps[1]) * w
    values = walk.option(x, gaps[1], *alive)
    for _ in gaps[2:]:
        values = step @ values
    return (walk.density(x - start, gaps[0]) * w) @ values


def lookback(walk, gaps):
    p, years, side = walk.p, sum(gaps), -walk.sign
    if p["model"] == "heston":
        return math.nan
    if p["monitoring"] == "continuous":
        s, mean = walk.vol * math.sqrt(years), side * walk.drift * years
        m, w = even_panels(0, walk.reach(years), min(s, s * s / (abs(mean) + 1e-300)))
        reached = between((m - mean) / s, math.inf)
        reached += np.exp(2 * mean * m / s / s) * between((m + mean) / s, math.inf)
        best = w @ reached if walk.normal else 1 + side * (w * np.exp(side * m)) @ reached
    elif not math.isclose(gaps[0], gaps[-1], rel_tol=1e-12):
        return math.nan
    else:  # Spitzer's identity
        half = (0, math.inf) if side > 0 else (-math.inf, 0)
        parts = [walk.amounts(0, gaps[0] * k, *half) for k in range(1, len(gaps) + 1)]
        means = [1]
        for n in range(1, len(gaps) + 1):
            means.append(
                sum((a + 1 - c) * means[n - k] for k, (a, c) in enumerate(parts[:n], 1)) / n
            )
        best = sum(side * a / k for k, (a, _) in enumerate(parts, 1)) if walk.normal else means[-1]
    return best if walk.normal else side * p["spot"] * (best - math.exp(walk.carry * years))


def average_of_two(walk, gaps):
    """Given the first price, this is half an option on the second, whose strike may be below 0."""
    p = walk.p
    first = math.log(2 * p["strike"] / p["spot"]) if p["strike"] else -math.inf
    reach, width = walk.reach(gaps[0]), min(walk.vol * math.sqrt(gaps[0]) / 2, 0.2)
    x, w = even_panels(-reach, reach, width, most=400)
    price = p["spot"] * np.exp(x)
    level = np.log(np.where(x < first, 2 * p["strike"] - price, 1e-300))
    bounds = (level, math.inf) if walk.sign > 0 else (-math.inf, level)
    asset, cash = walk.amounts(np.log(price), gaps[1], *bounds)
    values = walk.sign * ((asset + price * cash) / 2 - p["strike"] * cash)
    return (walk.density(x, gaps[0]) * w) @ values


def average(p, gaps):
    if p["payoff"] == "asian" and p["model"] != "bachelier":
        return average_of_two(Walk(p), gaps) if len(gaps) == 2 and "vol" in p else math.nan
    if p["model"] in ("heston", "merton"):
        return Fourier(p, gaps).option(math.log(p["spot"]), 0)
    walk = Walk(p)
    shares = np.arange(len(gaps), 0, -1) / len(gaps)
    return walk.option(walk.level(p["spot"]) + walk.drift * (shares - shares**2) @ gaps,
                       shares**2 @ gaps)  # fmt: skip


def price(p, elapsed=0.0):
    """The value `elapsed` years on, with the spot and all dates where they were."""
    has_dates = "asian" in p["payoff"] or p.get("monitoring") == "discrete"
    dates = p["steps"] if has_dates else 1
    gaps = np.full(dates, p["maturity"] / dates)
    gaps[0] -= elapsed
    years = p["maturity"] - elapsed
    walk = Fourier(p, [years]) if p["model"] == "heston" else Walk(p)
    start = walk.level(p["spot"])
    try:
        with np.errstate(all="ignore"):
            if p["payoff"] == "lookback":
                value = lookback(walk, gaps)
            elif p["payoff"] == "barrier":
                value = knocked_out(walk, start, gaps)
                if p["barrier_type"].endswith("in"):
                    value = walk.option(start, years) - value
            else:
                value = average(p, gaps) if dates > 1 else walk.option(start, years)
    except ArithmeticError:
        return math.nan
    return float(value) * math.exp(-p["rate"] * years)


def derivative(function, centre, step, order):
    """Richardson's extrapolation of central differences, and a bound on its error."""
    found = []
    for h in (step, step / 2, step / 4):
        up, down = function(h), function(-h)
        found.append((up - down) / (2 * h) if order == 1 else (up - 2 * centre + down) / h / h)
    coarse, fine = (b + (b - a) / 3 for a, b in zip(found, found[1:], strict=False))
    return fine, abs(fine - coarse)


def figures(p):
    """The price and each Greek, as (value, a bound on its error)."""
    value = price(p)
    if math.isnan(value):
        return {}
    years, walk = p["maturity"], Walk(p)
    vol = p["vol"] if "vol" in p else math.sqrt(p["v0"])
    gap = years / p.get("steps", 1)
    deviation = vol * math.sqrt(gap)
    spot_step = 0.05 * (deviation if walk.normal else p["spot"] * min(deviation, 1))
    spot_step = min(spot_step, abs(p["spot"] - p.get("barrier", math.inf)) / 2)
    remembered = {}

    def moved(name, by):
        if (name, by) not in remembered:
            change = {"v0": (vol + by) ** 2} if name == "v0" else {name: p[name] + by}
            remembered[name, by] = price(p | change)
        return remembered[name, by]

    wanted = [
        (lambda h: moved("spot", h), spot_step, 1),
        (lambda h: moved("spot", h), spot_step, 2),
        (lambda h: moved("vol" if "vol" in p else "v0", h), 0.02 * vol, 1),
        (lambda h: price(p, h), 0.02 * gap / (1 + abs(walk.drift) * gap / deviation), 1),
        (lambda h: moved("rate", h), 0.02 * min(vol * math.sqrt(years), 1) / years, 1),
    ]
    size = 1 if p["payoff"] == "digital" else max(abs(p["spot"]), abs(p.get("strike", 0)), value)
    rounding = 1e-12 * size
    found = {"price": (value, rounding)}
    for name, (function, step, order) in zip(GREEKS, wanted, strict=True):
        greek, error = derivative(function, value, step, order) if step else (math.nan, 0)
        if math.isfinite(greek):
            found[name] = greek, error + rounding / step**order
    return found
