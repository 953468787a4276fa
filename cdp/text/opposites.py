"""Words that change what a sentence says when one takes the place of another."""

from collections import defaultdict
from collections.abc import Callable
from itertools import permutations

from cdp.text.stems import prefix_stem
from cdp.text.vocabulary import meaning

# Commas part the entries, and bars part an entry's opposed sides.
_EVERYDAY = """
    left | right, before | after, same equal equivalent identical congruent | different differ unequal,
    true correct right yes | false wrong incorrect, odd | even, and both | or either,
    always | sometimes usually, all every each both | some only, open | closed, first | second | last,
    big large high | small little low, long longer longest tall taller | short shorter shortest,
    fast faster fastest quick quicker | slow slower slowest, steep steeper | flat flatter shallow gentle,
    wide wider | narrow narrower, heavy heavier | light lighter, cheap cheaper | expensive dearer,
    hot hotter warm warmer | cold colder cool cooler, old older | young younger new,
    near nearer close closer | far farther further, early earlier | late later, forward | backward back,
    north | south | east | west, profit gain win won earn save | loss lose lost owe spend spent,
    buy bought | sell sold, give gave | take took, include | exclude, full | empty,
    good better best | bad worse worst, keep kept stay remain | change vary,
    stretch enlarge | compress reduce, over | under, start begin initial | end finish final,
    strong stronger | weak weaker, straight | curved, rise | run, whole | part,
    exact | about estimate approximate, certain must | might, many | few, toward | away,
    front | back behind, together | apart, pass | fail, accept | reject, deposit | withdraw,
    real | imaginary, solid shaded filled | dashed dotted hollow, heads | tails, tax | discount,
    a | b | c | d, red | blue | green | yellow | black | white, boy | girl, adult | child children,
    overestimate | underestimate, minute | hour | day | week | month | year | second, ones | tens | hundreds
"""
_MATHEMATICAL = """
    up | down, more | less fewer, greater | less, larger bigger | smaller, higher | lower, above | below,
    most | least, maximum | minimum, increase | decrease, positive | negative,
    add adding added adds | subtract, multiply | divide, even | odd, same | different, before | after,
    true | false, open | closed, < | >, ≤ | ≥
"""


def _opposites(table: str, key: Callable[[str], str]) -> dict[str, set[str]]:
    """Each word's opposites, with every word reduced by `key`."""
    opposites: dict[str, set[str]] = defaultdict(set)
    for entry in table.split(","):
        sides = [set(map(key, side.split())) for side in entry.split("|")]
        for side, against in permutations(sides, 2):
            for word in side:
                opposites[word] |= against
    return dict(opposites)


# A wide list, for near-duplicates: a false alarm only keeps two responses from being called the same.
OPPOSITES_BY_MEANING = _opposites(_EVERYDAY, meaning)
# A short list, for the built-in scorer: a false alarm fails a criterion.
OPPOSITES_BY_PREFIX = _opposites(_MATHEMATICAL, prefix_stem)
