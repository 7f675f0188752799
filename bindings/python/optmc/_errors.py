"""What the package raises and warns."""


class Diagnosed:
    """What an error or a warning is about."""

    code: str = "not-allowed"
    """The kind of fault, such as "missing". Test this, since the message may change."""
    field: str | None = None
    """The keyword or column at fault, when there is just one."""
    file: str | None = None
    """The file at fault, or the keyword of a table in memory."""
    line: int | None = None
    """The line at fault. For a book with bad rows, it is the first of them."""
    id: str | None = None
    """The id of the position on that line."""


class InputError(Diagnosed, ValueError):
    """Something asked for is not allowed. The message has the value, and what is allowed."""


class RunError(RuntimeError):
    """The input was good but the run failed: a device, the disk, a rank or a self-check."""


class OptmcWarning(Diagnosed, UserWarning):
    """The input may have been misread, or the result is partial or may mislead."""


def refusal(field: str, problem: str, code: str = "not-allowed") -> InputError:
    error = InputError(f"{field}: {problem}")
    error.code, error.field = code, field
    return error


def partial_warning(reason: str) -> OptmcWarning:
    warning = OptmcWarning(reason)
    warning.code = "partial"
    return warning
