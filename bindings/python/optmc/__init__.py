"""Monte Carlo option pricing with exact tails, and the same bits on every backend.

>>> import optmc
>>> result = optmc.price(type="call", spot=100, strike=100, maturity=1, rate=0.05, vol=0.2)
>>> round(result.price, 1)
10.4

`price` takes one position, `batch` prices a book, and `risk` gives the loss of a whole book.
`paths` gives the simulated prices themselves.
"""

from ._calls import batch, paths, price, risk
from ._core import version as _version
from ._errors import InputError, OptmcWarning, RunError
from ._results import BatchResult, PriceResult, Progress, RiskResult

__version__: str = _version
__all__ = [
    "BatchResult",
    "InputError",
    "OptmcWarning",
    "PriceResult",
    "Progress",
    "RiskResult",
    "RunError",
    "batch",
    "paths",
    "price",
    "risk",
]

for _name in __all__:  # tracebacks then hold no private name
    globals()[_name].__module__ = __name__
