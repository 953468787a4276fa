"""Words that give nothing away, and the everyday ways of naming a mathematical idea."""

from cdp.text.rewriter import Rewriter
from cdp.text.vocabulary import FUNCTION_WORDS

# They tell English from other languages.
COMMONEST_WORDS = """
    the you your it is are was were be of to in on at by for with from and but or so that this what how why
    which when did do does can could would not we they my have had because if then than there got about yes
    says explains states one two three four five six seven eight nine ten half
"""

# The language of any rubric and of any open question, whatever the item is about.
NEUTRAL_WORDS = f"""
    student pupil learner response explanation criterion criteria rubric credit accept acceptable allow
    valid explain state say said mention show shown recognise recognize describe identify indicate
    understand understood awareness aware demonstrate note justify justification conclude conclusion claim
    interpret refer reference provide include require suitable suit appropriate correct incorrect right
    wrong clear relevant evidence wording word spelling grammar slip error mistake everyday route aim sound
    meet answer final result solution solve problem question task situation context number value amount step
    method approach strategy way process operation calculation calculate compute work idea reason thought
    math maths mathematics mathematical information detail example instance case point part piece bit tell
    told talk walk through share hear see saw look notice wonder curious interest ask help teach use make
    made take took taken give gave given put go goes went going gone come came gotten getting doing done
    being having keep kept stay try tried attempt start begin began finish end continue find found choose
    chose chosen choice pick decide decision determine figure arrive reach lead led write wrote written read
    mean means meant meaning happen matter important sense confident convince prove certain elaborate
    clarify remember recall consider imagine suppose feel felt seem want let good great nice fine thank
    thanks job effort helpful alright worry sorry glad appreciate hello hi yes tricky hard difficult easy
    stuck unsure welcome wow excellent perfect awesome fantastic brilliant best friend classmate someone
    somebody anyone anybody something anything everything thing own yourself more further little else other
    another any some all each every both either or only such one ones much many lot few still already yet
    again even ever far earlier later before after last previous moment time while where whether whose whom
    than not no never nothing without up down off over back behind along around onto upon within between
    during until against via though although however instead rather he him his she her its us itself
    themselves new specific particular exactly possible able mind head today together sentence turn track
    true fact view opinion connect relate role play sensible move simply short brief quick confuse confusion
    apologise apologize happy hope logic logical purpose achieve goal deep deeper statement principle
    concept outline summarise summarize rephrase restate revisit review recap repeat confirm connection
    initial indeed scenario hint clue rush slow keen hunch argue agree disagree young younger teacher class
    follow main key focus learn practice bring brought involve apply applied support description
    {" ".join(FUNCTION_WORDS)}
"""

# Commas part the ideas, and the first word names each. A word in the similarity vocabulary brings the
# rest of its group with it. Underscores join the words of a phrase that PHRASES has put together.
SYNONYMS = """
    inverse undo undoes undid undone opposite reverse cancel backwards backward zero_pair get_rid,
    balance equal equality equivalent unbalanced level seesaw identical match stay_the_same,
    isolate isolation alone by_itself, side sides,
    whole integer, part_of_one fractional partial, one_more,
    remainder leftover spare remain left_over,
    round nearest, estimate estimation approximate approximation roughly,
    exceed afford enough insufficient budget limit beyond too_much,
    slope steep steeper steepness rate_of_change, intercept starting_value,
    constant steady fixed unchanging same_each_time,
    flip reciprocal upside_down, outlier extreme unusual anomaly,
    median middle, mode most_often, range spread variability,
    perimeter boundary border distance_around, area cover space_inside, volume capacity fill,
    probability likely likelihood unlikely odds, independent independence affect influence,
    random bias unbiased representative, causation cause,
    factor divisible divisibility goes_into times_table, unit_rate per,
    place_value tenths hundredths thousandths, regroup borrow carry exchange,
    distribute distributive distribution, bracket parenthesis parentheses,
    right_angle perpendicular, pythagoras pythagorean, scale enlarge enlargement,
    negative below_zero, order sort arrange, size_of_pieces, like_terms collect combine,
    correlation correlate association, substitute replace, check verify, total altogether
"""

_PIECES = r"(?:pieces?|parts?|slices?)"
_YOURS = r"(?:it|that|this|your|you|what|how|why|thinking|reasoning|work|explanation|problem|question|answer)"

# Applied to normalised tokens, in which "one" is 1, "half" is 1 / 2 and "times" is *.
PHRASES = Rewriter(
    (r"\bzero pairs?\b|\b0 pairs?\b", "zero_pair"),
    (r"\b(?:get\w*|got) rid\b|\bgo(?:es)? away\b|\bdisappear\w*", "get_rid"),
    (r"\b(?:by itself|on its own|on it is own)\b", "by_itself"),
    (r"\b(?:stay|remain|keep|kept|still)\w* (?:\w+ ){0,2}(?:the same|true|even|fair)\b", "stay_the_same"),
    (r"\bsame (?:\w+ ){0,2}(?:each|every) (?:time|step)\b", "same_each_time"),
    (r"\bsame (?:amount|value)\b|\bworth the same\b", "equal"),
    (r"\b(?:left|right) hand\b|\bthe left\b", "side"),
    # Part of a thing implies the whole one, but saying "whole" is not yet saying why.
    (rf"\b(?:{_PIECES}|bit|fractions?|portion|0\.\d+|\d / \d) of an?\b|\b1 / 2 an?\b", "part_of_one whole"),
    (r"\b(?:1 more|1 extra|an extra)\b(?! thing| question| step| time| detail)|\bnext number\b", "one_more"),
    (r"\b(?:need|cost|use)\w* more \w+ than\b", r"\g<0> too_much"),
    (r"\bleft (?:over|behind|out)\b", "left_over"),
    (r"\btoo (?:much|many|few|expensive)\b|\b(?:run|runs|ran) out\b|\bgo(?:es|ing)? over(?! \w)", "too_much"),
    (r"\brate of change\b|\brise (?:over|/) run\b", "rate_of_change"),
    (r"\b(?:starting|initial) (?:value|amount|fee|cost)\b|\bflat (?:fee|rate)\b", "starting_value"),
    (r"\b(?:cross|hit|meet|cut|touch)\w* the [xy] axis\b", r"\g<0> intercept"),
    (r"\bupside down\b", "upside_down"),
    (r"\bmost (?:often|common|frequent\w*)\b", "most_often"),
    (
        r"\b(?:stand|stick)\w* out\b(?! to you)|\b(?:different|far|away) from the (?:rest|others?)\b",
        "outlier",
    ),
    (r"\b(?:distance|way|length) a?round\b|\baround the (?:outside|edge)\b", "distance_around"),
    (r"\b(?:space|room) inside\b", "space_inside"),
    (r"\* tables?\b", "times_table"),
    (r"\bgo(?:es)? (?:\w+ly )?into (?=\d|both)", "goes_into "),
    (r"\bunit (?:rate|price|cost)s?\b|\b(?:cost|price) (?:of|for) (?:1|each|a single)\b", "unit_rate"),
    (r"\b(?:1|each|single) \w+ costs?\b", r"\g<0> unit_rate"),
    (r"\bplace values?\b", "place_value"),
    (r"\bright angle[ds]?\b|\b90 degrees?\b|\bsquare corners?\b", "right_angle"),
    (r"\bbelow 0\b", "below_zero"),
    (r"\blike terms?\b", "like_terms"),
    (rf"\bsize[ds]? (?:of (?:the |each )?)?{_PIECES}", "size_of_pieces"),
    (rf"\b{_PIECES} (?:\w+ ){{0,3}}size[ds]?\b", "size_of_pieces"),
    (rf"\b(?:bigger|larger|smaller) {_PIECES}", r"\g<0> size_of_pieces"),
    (r"\^ 2\b", "squared"),
    (r"(?<=\d) over (?=-\d)", " / "),
    (r"\bround\w* (?:\S+ ){0,2}?(up|down)(?:wards?)?\b", r"round round_\1"),
    # Neutral words, where they have their mathematical sense.
    (r"\b(?:the|a|and|or) means?\b", "average"),
    (r"\beven (?=numbers?\b)|\b(?:is|are|be|or) even\b(?! \w)", "even_number "),
    # Figures of speech that only look like mathematics.
    (r"\b(?:in order to|based on|sort of|carry on|fill me in|1 at a time)\b", ""),
    (rf"\b(?:add to|reflect on|expand on) (?={_YOURS}\b)", ""),
    (r"\badd (?:anything|something|more|any|a bit|a little)\b|\b(?:to|you|could|can) add(?= [?.,]|$)", ""),
    (r"\b(?:different|same) (?:way|words)\b|\bdifferently\b", ""),
    (r"\bwhole (?=thought|thinking|idea|answer|process|method|problem|explanation)", ""),
    (r"\b(?:fair|good|well) enough\b|\bis not (?:enough|sufficient)(?= \.|$)", ""),
    # "Half" and "a third" are no mention of dividing.
    (r"\b1 / \d+\b", ""),
)
