"""The words that carry the mathematics of an explanation, grouped by what they mean."""

from functools import lru_cache

# Commas part the ideas. The words of one idea are interchangeable, and the first one names it.
_OPERATIONS = """
    + add addition sum, - subtract subtraction deduct, * multiply multiplication product,
    / divide division quotient split, ^ square power exponent cube, root, double twice, halve, triple
"""
_COMPARISONS = "<, >, <=, >="
_NEGATIONS = "not no never neither nor without none nothing"
_OPPOSITES = """
    up upward increase rise rose grow grew gain climb raise, down downward decrease fall fell drop shrink
    lose lost decline, more greater bigger larger higher big large high, less fewer smaller lower small low,
    maximum max most greatest biggest largest highest, minimum min least smallest lowest fewest,
    positive, negative, left, above, below under, before, after, inside interior, outside exterior,
    same equal equivalent identical congruent, different unequal differ, true correct right, false wrong
    incorrect, yes, odd, even, always, sometimes, all every each both, some, or, open, closed,
    longer long longest, shorter short shortest, faster fast quickly quicker, slower slow slowly,
    steep steeper, flat flatter shallow, wide wider, narrow narrower, heavy heavier, light lighter,
    cheap cheaper, expensive dearer, hot hotter warm warmer, cold colder cooler, old older, young younger,
    near nearer closer, far farther further, early earlier, late later, forward, backward, clockwise,
    anticlockwise counterclockwise, horizontal, vertical, north, south, east, west, profit, loss,
    buy bought purchase, sell sold, include, exclude, agree, disagree, keep kept stay remain,
    flip reverse invert switch swap reciprocal, stretch enlarge, compress, full, empty, last
"""
_TERMS = """
    numerator top, denominator bottom, fraction, decimal, %  percentage, integer, whole, prime, composite,
    factor factorise factorize divisor, multiple, remainder, ratio, rate, proportional proportion, rational,
    real, imaginary, infinite infinity, finite, undefined, absolute, round, estimate, exact,
    tens, hundreds, thousands, tenths, hundredths, thousandths, mean average, median, mode, range, domain,
    outlier, deviation, variance, quartile, sample, population, correlation, causation, frequency,
    probability chance, likely, certain, possible, dependent, replacement, slope gradient, intercept,
    origin, vertex, axis, linear, quadratic, exponential, cubic, logarithm log, constant, coefficient,
    variable, equation, inequality, expression, function, input, output, expand distribute, simplify,
    substitute plug substitution, eliminate elimination, arithmetic, geometric, derivative differentiate,
    integral integrate, converge, diverge, compound, area, perimeter, volume, surface, circumference,
    radius, diameter, chord, arc, length, width, height, depth, base, hypotenuse, diagonal, angle, edge,
    face, parallel, perpendicular, intersect, acute, obtuse, reflex, complementary, supplementary,
    adjacent, opposite, alternate, corresponding, similar, symmetric symmetry, reflect reflection,
    rotate rotation, translate translation, dilate dilation, triangle, rectangle, circle, parallelogram,
    rhombus, trapezium trapezoid, pentagon, hexagon, octagon, prism, pyramid, cylinder, cone, sphere,
    isosceles, equilateral, scalene, convex, concave, sine sin, cosine cos, tangent tan, pi, radian,
    row, column, distance, speed velocity, acceleration, weight mass, millimetre, centimetre, metre,
    kilometre, inch, foot feet, yard, mile, gram, kilogram, litre liter, minute, hour, day, week, month,
    year, commutative, associative, distributive, union, intersection, solid, dashed dotted
"""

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


_WORDS = _ideas(",".join([_OPERATIONS, _COMPARISONS, _NEGATIONS, _OPPOSITES, _TERMS]))
_STEMS = {stem(word): idea for word, idea in _WORDS.items()}

IDEAS = frozenset(_WORDS.values())
OPERATIONS = frozenset(_ideas(f"{_OPERATIONS}, {_COMPARISONS}").values())


def meaning(word: str) -> str:
    """The idea that a token names, or its stem if it names none."""
    return _WORDS.get(word) or _STEMS.get(stem(word)) or stem(word)
