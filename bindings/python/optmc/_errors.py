"""What the package raises and warns."""


class InputError(ValueError):
    """Something asked for is not allowed. The message has the value, and what is allowed."""

    field: str | None = None
    """The keyword at fault, when there is just one."""


class RunError(RuntimeError):
    """The input was good but the run failed: a device, the disk, a rank or a self-check."""


class OptmcWarning(UserWarning):
    """The input may have been misread, or the result is partial or may mislead."""


def refusal(field: str, problem: str) -> InputError:
    error = InputError(f"{field}: {problem}")
    error.field = field
    return error
