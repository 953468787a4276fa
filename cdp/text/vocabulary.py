"""The words that carry the mathematics of an explanation, grouped by what they mean."""

from collections import defaultdict
from difflib import get_close_matches
from functools import lru_cache
from itertools import permutations

# Commas part the ideas. The words of one idea are interchangeable, and the first one names it.
_OPERATIONS = """
    + add addition sum, - subtract subtraction deduct, * multiply multiplication product,
    / divide division quotient split share, ^ power exponent, root, factorial
"""
_COMPARISONS = "<, >, <=, >="
_NEGATIONS = "not no never neither nor without none nothing"
_DIRECTIONS = """
    up upward increase grow grew climb, down downward decrease fall fell drop shrink decline,
    more greater bigger larger higher, less fewer smaller lower, maximum max most greatest biggest largest
    highest, minimum min least smallest lowest fewest, positive, negative, above, below, inside interior,
    outside exterior, odd, clockwise, anticlockwise counterclockwise, horizontal, vertical,
    flip reverse invert switch swap reciprocal
"""
# Everyday words, which matter only when one takes the place of a rival. Bars part the rivals.
_RIVALS = """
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
_TERMS = """
    numerator top, denominator bottom, fraction, decimal, % percentage, integer, prime, composite,
    factor factorise factorize divisor, multiple, remainder, ratio, rate, proportional proportion, rational,
    infinite infinity, finite, undefined, absolute, round, tens, hundreds, thousands, tenths, hundredths,
    thousandths, mean average, median, mode, range, domain, outlier, deviation, variance, quartile, sample,
    population, correlation, causation, frequency, probability chance, dependent, replacement,
    slope gradient, intercept, origin, vertex, axis, linear, quadratic, exponential, cubic, logarithm log,
    constant, coefficient, variable, equation, inequality, expression, function, input, output,
    expand distribute, simplify, substitute plug substitution, eliminate elimination, arithmetic, geometric,
    derivative differentiate, integral integrate, converge, diverge, compound, area, perimeter, volume,
    surface, circumference, radius, diameter, chord, arc, length, width, height, depth, base, hypotenuse,
    diagonal, angle, edge, face, parallel, perpendicular,
    intersect cross meet, acute, obtuse, reflex, complementary,
    supplementary, adjacent, opposite, alternate, corresponding, similar, symmetric symmetry,
    reflect reflection, rotate rotation, translate translation, dilate dilation, square, cube, triangle,
    rectangle, circle, parallelogram, rhombus, trapezium trapezoid, pentagon, hexagon, octagon, prism,
    pyramid, cylinder, cone, sphere, isosceles, equilateral, scalene, convex, concave, sine sin, cosine cos,
    tangent tan, pi, radian, row, column, distance, speed velocity, acceleration, weight mass, millimetre,
    centimetre, metre, kilometre, inch, foot feet, yard, mile, gram, kilogram, litre liter, commutative,
    associative, distributive, union, intersection
"""

# These share a stem with a mathematical word, and nothing else.
_LOOKALIKES = frozenset({"means", "meaning", "based", "note", "notes", "noted", "tense"})

FUNCTION_WORDS = frozenset(
    """
    a an the i you we they he she it me my your our their them this that these those there here is are was
    were be been am do does did have has had will would can could should must may might to of in on at by
    for with from into as and but so then because since therefore thus hence if when which what how why who
    also just really actually basically like well um uh ok okay maybe probably think guess know sure kind
    sort very pretty quite too now first next finally get got gets need needs about out please
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Crude, but the same for the singular, the plural and the tenses of a regular word."""
    for ending, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ly", ""), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith(("ss", "ply")):
            word = word.removesuffix(ending) + replacement
            break
    if len(word) > 3 and word.isalpha() and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word


def _ideas(table: str) -> dict[str, str]:
    groups = [group.split() for group in table.split(",")]
    return {word: group[0] for group in groups for word in group}


_WORDS = _ideas(",".join([_OPERATIONS, _COMPARISONS, _NEGATIONS, _DIRECTIONS, _TERMS]))
_STEMS = {stem(word): idea for word, idea in _WORDS.items()}

IDEAS = frozenset(_WORDS.values())
OPERATIONS = frozenset(_ideas(f"{_OPERATIONS}, {_COMPARISONS}").values())


def meaning(word: str) -> str:
    """The idea that a token names, or its stem if it names none."""
    if word in _LOOKALIKES:
        return f"{word} (everyday)"
    return _WORDS.get(word) or _STEMS.get(stem(word)) or stem(word)


@lru_cache(maxsize=20_000)
def corrected(word: str) -> str:
    """The long mathematical word that this one misses by about a letter, or else the word itself."""
    if not 7 <= len(word) <= 20 or stem(word) in _STEMS or meaning(word) in RIVALS:
        return word
    # A word that merely begins with a term, as "factory" does, is a word in its own right.
    terms = [term for term in _WORDS if term[:2] == word[:2] and len(term) > 6 and not word.startswith(term)]
    return next(iter(get_close_matches(word, terms, n=1, cutoff=0.88)), word)


def _rivals() -> dict[str, set[str]]:
    rivals: dict[str, set[str]] = defaultdict(set)
    for contest in _RIVALS.split(","):
        sides = [set(map(meaning, side.split())) for side in contest.split("|")]
        for side, against in permutations(sides, 2):
            for word in side:
                rivals[word] |= against
    return dict(rivals)


RIVALS = _rivals()
