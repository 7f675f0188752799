"""Monte Carlo option pricing with exact tails, and the same bits on every backend.

>>> import optmc
>>> result = optmc.price(type="call", spot=100, strike=100, maturity=1, rate=0.05, vol=0.2)
>>> round(result.price, 1)
10.4

`price` takes one position or arrays of them, and `batch` prices a book. `risk` gives a whole book's
loss over a horizon, and `stress` its loss under shocks. `paths` gives the simulated prices
themselves. `closed_form` and `implied_vol` are formulas over arrays, `implied` gives a book's
implied vols, and `calibrate` fits a model to quotes.
"""

from ._calls import batch, calibrate, closed_form, implied, implied_vol, paths, price, risk, stress
from ._core import version as _version
from ._errors import InputError, OptmcWarning, RunError
from ._results import (
    BatchResult,
    CalibrationResult,
    ImpliedResult,
    PriceArrays,
    PriceResult,
    Progress,
    RiskResult,
    StressResult,
)

__version__: str = _version
__all__ = [
    "BatchResult",
    "CalibrationResult",
    "ImpliedResult",
    "InputError",
    "OptmcWarning",
    "PriceArrays",
    "PriceResult",
    "Progress",
    "RiskResult",
    "RunError",
    "StressResult",
    "batch",
    "calibrate",
    "closed_form",
    "implied",
    "implied_vol",
    "paths",
    "price",
    "risk",
    "stress",
]

for _name in __all__:  # tracebacks then hold no private name
    globals()[_name].__module__ = __name__
