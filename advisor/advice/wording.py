"""Times, lists and settings as people write them."""

from collections.abc import Mapping

_UNITS = (("s", 1, 90), ("min", 60, 90), ("h", 3600, 48), ("days", 86400, float("inf")))


def duration(seconds: float) -> str:
    unit, size = next((unit, size) for unit, size, limit in _UNITS if seconds / size < limit)
    amount = seconds / size
    if amount < 0.095:
        return f"{max(amount, 0.01):.2f} {unit}"
    return f"{amount:.1f} {unit}" if amount < 9.5 else f"{amount:,.0f} {unit}"


def listing(names: list[str] | tuple[str, ...]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def arguments(params: Mapping[str, object]) -> list[str]:
    return [f"{name}={value!r}" for name, value in params.items()]
