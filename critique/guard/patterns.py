"""What the languages' patterns are built with."""

import re


def any_of(*shapes: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{shape})" for shape in shapes))
