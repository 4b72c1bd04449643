"""Lists and counts, as they are said."""

MOST_LISTED = 5


def say_list(items: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def say_some(items: list[str], last: str = "and") -> str:
    rest = len(items) - MOST_LISTED
    return say_list(items[:MOST_LISTED] + [f"{rest} more"] * (rest > 0), last)


def count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"
