"""Two ways to tell that two spellings are the same word."""

from functools import lru_cache


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """The word without its ending: the same for the singular, the plural and the tenses of a regular word.

    Near-duplicates and the guard use it, as they must keep "factor" apart from "fact".
    """
    for ending, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ly", ""), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith(("ss", "ply")):
            word = word.removesuffix(ending) + replacement
            break

    if len(word) > 3 and word.isalpha() and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word


def prefix_stem(token: str) -> str:
    """A word's first four letters, which join "divide" with "division" and forgive most misspellings.

    The built-in scorer uses it, as it would rather credit too much than miss a misspelt word.
    """
    return token[:4] if token.isalpha() else token
