"""Whether one text is another typed again: the same words in the same order, but for filler and typos."""

import re

from datasets.similarity.reading import ComparedText, is_known

# The caller compares the numbers, which may be in different forms.
_NUMBER = re.compile(r"-?\d[\d.]*(?: / -?\d[\d.]*| %)?")
_FILLER = re.compile(
    r"""
      ^(?:because|first)\b
    | ^(?:[a-z]|it|(?:the\ |my\ )?answer)\ is\ (?=\#$)
    | \b(?:the|an|and|so|then|i|well|kind\ of|sort\ of|like(?!\ terms))\b
    | (?<![-+*/\#]\ )\ba(?=\ [a-z]{2})(?!\ is\b)  # The article, and not the variable.
    """,
    re.VERBOSE,
)
# In shorter words, one letter more or one letter changed usually makes another word.
_SHORTEST_WITH_EXTRA_LETTER = 4
_SHORTEST_WITH_WRONG_LETTER = 6


def is_retyping(one: ComparedText, other: ComparedText) -> bool:
    mine = _telling_words(one)
    theirs = _telling_words(other)
    if "".join(mine) == "".join(theirs):
        return True
    return len(mine) == len(theirs) and all(map(_is_same_word, mine, theirs))


def _telling_words(reading: ComparedText) -> list[str]:
    text = " ".join("is" if word == "=" else word for word in reading.words)
    return _FILLER.sub("", _NUMBER.sub("#", text)).split()


def _is_same_word(one: str, other: str) -> bool:
    """Whether two words are equal, or one slip of the fingers apart after the first letter."""
    if one == other:
        return True
    if one[0] != other[0] or (is_known(one) and is_known(other)):
        return False

    shorter, longer = sorted((one, other), key=len)
    slip = next((place for place, letter in enumerate(shorter) if letter != longer[place]), len(shorter))
    if len(shorter) < len(longer):
        return len(longer) >= _SHORTEST_WITH_EXTRA_LETTER and shorter[slip:] == longer[slip + 1 :]
    if one[slip + 1 :] == other[slip + 1 :]:
        return len(one) >= _SHORTEST_WITH_WRONG_LETTER
    letters_swapped = one[slip : slip + 2] == other[slip : slip + 2][::-1]
    return letters_swapped and one[slip + 2 :] == other[slip + 2 :]
