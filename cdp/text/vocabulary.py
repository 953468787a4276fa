"""The words that carry the mathematics of an explanation, grouped by what they mean."""

from cdp.text.stems import stem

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


def _ideas(table: str) -> dict[str, str]:
    groups = [group.split() for group in table.split(",")]
    return {word: group[0] for group in groups for word in group}


IDEA_OF_WORD = _ideas(",".join([_OPERATIONS, _COMPARISONS, _NEGATIONS, _DIRECTIONS, _TERMS]))
IDEA_OF_STEM = {stem(word): idea for word, idea in IDEA_OF_WORD.items()}

IDEAS = frozenset(IDEA_OF_WORD.values())
OPERATIONS = frozenset(_ideas(f"{_OPERATIONS}, {_COMPARISONS}").values())


def meaning(word: str) -> str:
    """The idea that a token names, or its stem if it names none."""
    if word in _LOOKALIKES:
        return f"{word} (everyday)"
    return IDEA_OF_WORD.get(word) or IDEA_OF_STEM.get(stem(word)) or stem(word)
