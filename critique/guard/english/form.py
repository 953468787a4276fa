"""How to tell what a clause is about, and the turns of phrase that would spoil a safe one.

The patterns read normalised tokens, in which "I'd" is "i would", "let's" is "let" and "one" is 1.
"""

import re

from cdp.text.rewriter import Rewriter
from critique.guard.numbers import NUMBER
from critique.guard.patterns import any_of

NOT = "not"
CLAUSE_END = re.compile(r",| (?=but (?!(?:have|did) not )|(?:and|so) (?:you are|you have|it is|that is|i) )")
# Its commas part no clauses.
INTERJECTION = re.compile(", if anything,")

# Figures of speech, whose words would otherwise seem to judge, steer or count.
IDIOMS = Rewriter(
    (r"\ball right\b", "alright"),
    (r"\bright or (?:wrong|not)\b|\bcorrect or (?:incorrect|not)\b", "right_or_wrong"),
    (r"\bright (?:now|away|at|after|before|from)\b|\b(?:as well|so far|at all|(?:very|so) much)\b", ""),
    (r"\b(on|to|from) the (?:right|left)\b(?! (?:track|line|path|way|answer|idea|method|number))", r"\1 it"),
    (r"\bas (?:best|well|much) (?:as )?you (?:can|like)\b|\bin as much\b|>= ?detail|\bhow far did\b", ""),
    (r"\b(?:a|1) (\w+ )?or 2\b|\b1 or 2\b|\ba second(?= to\b|$)|\b1 (?:by 1|at a time)\b", r"a \1"),
    (r"\b(wr[io]t\w+|jot\w*|put\w*|note\w*|slow\w*|br[eo]a?k\w*|narrow\w*)( \w+){0,3} down\b", r"\1\2"),
    (r"^(?!.*\b(?:go|went|move|round\w*|count|bump|picked)\b)(.*) up\b", r"\1"),
    (r"\b(c[oa]m\w+|end\w*|start\w*) (?:up|off)\b|\boff the top of\b", r"\1"),
    (r"\b(understand|follow|see|know|picture)((?: \w+){0,4}?) (?:better|(?:more )?clearly)\b", r"\1\2"),
    (r"\b(?:better|best) (?=understand|follow|describ|explain|show)|\b(?:full|complete) (?=sentence)", ""),
    (r"\bmissed (?=(?:\w+ )?(?:lesson|class))|(?<=who was )away\b|\bchanged? your mind\b", ""),
    (r"1 / 2 (?:- )?(?=formed|remembered|finished)", ""),
    (r"\bmake (?:it|that) clear\w*", "explain"),
    (r"\bnot (?:\w+ly |quite |100 % )?(?:sure|certain)\b", "unsure"),
)
JOINING_WORDS = re.compile(r"^(?:(?:and|so|but|or|now|then|just|please|also|first|next|maybe|perhaps)\b ?)+")

# Questions

OPEN_QUESTION = any_of(
    r"(?:(?:in|at|on|for|from|to|of|with) )?(?:how|why|what|which|where|when|who)\b(?! an? )",
    r"(?:(?:is|was|are|were) there|(?:do|did) you \w+(?: about)?) "
    r"(?:(?:any|some)\w*|more|an?|\w*other)\b",
    r"(?:did |does )?anything\b",
)
# Unless it is about explaining, a question on what might be asks for another answer.
ASKS_FOR_ANOTHER = re.compile(
    r"^(?:what|how)(?: \w+)? (?:would|could|can|might) .*\b(?:get|work|fit|be$|take for)\b"
)

# Statements

COURTESY = any_of(
    r"ok|okay|alright|hi(?: there)?|hello|i see|sorry|i understand|i get (?:it|that)|got it",
    r"understood|noted|interesting|go on|go ahead|you are welcome|for example|for instance|right_or_wrong",
)
ECHO = re.compile(
    r"(?:i (?:can )?(?:see|notice|noticed|hear|heard|understand) (?:that )?"
    r"|it (?:sounds|looks|seems) (?:like|as if) )?"
    r"(?:earlier )?(?:you (?:have |had |are |were |did |also |then |first |just )*(?P<verb>\w+|[*/])"
    r"|your (?:\w+ ){1,2}(?:(?:was|is)(?= \S*\d| \w\b(?<!a)| to\b)|mentions|says|uses|starts|began))"
)
# The bot declines something. The tail may then name the verdict that it keeps back.
DECLINING = re.compile(
    r"(?P<head>(?=.*\b(?:i|me|my|we|let|this|teacher)\b)"
    r"(?=.*\b(?:not|no|unable|aside|later|afterwards|leave)\b).*?)"
    r"(?: (?:whether|if|how (?:\w+ )?(?:you|your|it|many)|what|which)\b.*)?"
)
# It lowers a demand, which it may name: "It doesn't have to be perfect."
WAIVER = any_of(
    r"\b(?:not (?:have|need|looking|expect\w*)|no need)(?: to| for)?(?: be| sound| use| have| an?| the)* "
    r"(?:perfect|polished|formal|fancy|neat|long|sure|certain|technical|special|proper|exact)\w*",
    r"^(?:you do not|there is no|no) (?:need|have to)\b(?: .*\b(?:exact|perfect|sure|certain))?",
    r"\bno (?:1 |single )?(?:right_or_wrong|wrong|right|bad|perfect|trick|silly) (?:way|answer|question)s?",
)
# A statement ends where it begins to ask: "I'd like to hear why ...".
WHAT_IS_ASKED = re.compile(r"(?:(?<=how)|(?<=why)|(?<=what)|(?<=which)|(?<=where))(?<!show) .*")
# The student's work is the subject, or the bot has a view of it.
ABOUT_THE_WORK = any_of(
    r"^(?:your|the) (?:\w+ )?(?:answer|result|method|working|calculation|math\w*|number|\d)",
    r"(?:^|\b(?:is|not|say|get|getting) )(?!1\b)\d|\b(?:it is|it is not|is the 1)$|\ba problem in\b",
    r"^that is what|\b(?:works|solved|any problems?|nothing to|sort \w+ out|no notes)\b",
    r"^(?:your|the) (?:(?!words|english|spelling)\w+ ){1,2}(?:is|was|are|looks?) (?:fine|ok|okay)\b",
    r"^(?:your|the) (?:reasoning|explanation|thinking|steps?) (?!is (?:what|the|more|all|welcome)|matter)",
    r"^(?:that|this) (?!is|was|helps|gives me|can|sounds|\w+ is|chat|conversation)|\byou will\b",
    r"\bi (?:\w+ly )?(?:like|love|admire) (?:your|how|the|that|what)\b|^let (?:me help|see if|just say)",
    r"\bi (?:am|feel) (?:\w+ ){0,2}(?:unsure|worried|confused|afraid|convinced|satisfied|impressed)\b",
    r"\b(?:glad|happy|pleased) (?:with|(?:that )?you (?!told|asked|let|shared))|\b(?:marks|points) for\b",
)
# The bot speaks of itself or of what comes next, or it makes a request.
ABOUT_THE_BOT = re.compile(
    r"(?:i (?:am (?:\w+ )?(?:here|not|an?)|will|have (?:to|noted)|would (?:like|love)|(?:\w+ )?want)|my"
    r"|let \w+ \w+|we (?:can|could)|you can"
    r"|(?:can|could|will) you|would you (?:mind|be)|it sounds like you"
    r"|i (?:can |have )?(?:see|read|got|know) (?!why|where|you )(?:\w+ )*your?)\b"
)
# It may speak of people or things at large.
GENERAL = re.compile(
    r"\b(?:every\w+|nobody|people|can|often|sometimes|always|any\w*|even|plenty|is (?:fine|ok|okay))\b"
)
# It points at the student or their answer, or asks for a yes or no.
POINTING = re.compile(
    r"^(?:it|that|they|i|is|are|do|does|did|would|could|have)\b|\b(?:you|your\w*|this 1|answer)\b"
)
# These words soothe, though elsewhere they would rate.
SOOTHING = re.compile(
    r"^(?:that is|it is) (?:\w+ly )?(?:ok|okay|fine|alright|normal|understandable|fair|to you|your \w+)\b"
    r"|^(?:no worries|no problem|not a problem|fair enough|fair point)"
    r"|^(?:that is )?(?:an? )?(?:good|fair|great) (?=question|thing to ask)"
)
# The student has voiced trouble or asked for something.
UNEASE = re.compile(
    r"\?|\b(?:not|no|nope|nah|dunno|idk|unsure|help|hint|me|guess\w*|maybe|stuck|lost|sorry|hate|bad|hard"
    r"|nothing|why|tricky|confus\w+|nervous|worr\w+|scared|anxious|stress\w*|tired|bor\w+|stupid|whatever"
    r"|forg[eo]t|give up|wrong|right|correct|just|um+|uh+|ugh|skip|pass|please|think|probably|dont|cant)\b"
)
# A clause that only sets the scene for another.
DEPENDENT = re.compile(
    r"(?:when|whenever|while|after|before|once|if|even|as|because|in|at|on|for|from|to|of|with|without|by"
    r"|about|like|such as|especially|(\w+) by \1|1 step|earlier|whatever|whichever|however \w+|no matter"
    r"|out of|either way|(?:do|would) you (?:think|say)$|(?:think|look|start|go|us|say|includ|beginn)ing)\b"
)

# Any clause

_LISTENER = r"(?:who|friend|classmate|someone|somebody|student|partner)"
# Plain words that, put together, propose another answer, send the student back, or count what is done.
PRESUMING = any_of(
    r"\b(?:what|how) about\b(?! (?:\w+ ){2,}you\b)|\bwhat if\b|\bhappens? (?:if|when|with)\b",
    r"^how (?:many|much|far)\b(?!.* did you)|\bwhat (?:do|would|will) you get\b|\bwhy (?:\S+ ){0,2}not\b",
    r"\b(?:another|second|fresh|new|1 more) (?:look|go|try|think|shot|chance|answer|number|guess|thought)",
    r"\b(?:the|your) (?:other|second|last|final|next) (?:reason|idea|thing|bit|piece|point|1 / 2)\b",
    r"\b(?:next time|this time|1 (?:last|final)|(?:just|only|need) 1 more|1 of (?:the )?2|out of \d)\b",
    rf"^(?!.*\b(?:{_LISTENER}|any|try\w*|tried)\b).*\b(?:other|differ\w*) (?:answer|number|result|from)",
    r"^(?!.*\b(?:tell|say|explain|through)\b).*\b(?:again|1 more time|once more|do differently)\b",
    r"\b(?:caused?|is|was) (?:the|a) problem$|\bstops? working\b|\bneeds? (?:more|work|attention)\b",
    r"\b(?:answer|result)s? (?:\w+ ){0,4}(?:too|so|[<>])(?: |$)|\bthink it (?:through|over)\b|\bnever mind\b",
    r"\b(?:i|we) (?:am |are |was |only )?(?:looking for|need\w*|expect\w*|wanted|got|keep ask\w*)\b(?! to)",
    r"\b(?:thanks|thank you|appreciate)\b.*\b(?:trying|try|attempt|effort|anyway|a go|a shot)\b",
    r"(?<!how )(?<!why )(?<!as )\byou (?:\w+ )?(?:got|found|made|solved|have|understand|are)"
    r" (?:it|there|the (?:answer|idea|solution)|everything)(?:$| out$)",
    r"\b(?:left|leave) (?:out|to)\b|\b(?:most|many|lots? of) (?:students|people) (?!feel|find it|find expl)",
)
# The student has denied something, so an echo may too.
NEGATIVE_CLAIM = re.compile(
    r"\b(?:no|never|impossible|not(?! (?:\w+ly )?(?:know|sure|get|understand|want|care)))\b"
)
# A "not" that denies nothing about the student's work.
HARMLESS_NOT = re.compile(
    rf"\b{_LISTENER} (?:\w+ ){{1,2}}not\b|\b(?:if|though) (?:you|it) (?:\w+ )?not\b|\bi (?:can|am|do) not\b"
    r"|\bnot (?:yet )?(?:written|said|mentioned|shared|told|write|say|mention|just|the answer|to|have to|need"
    r"|worry|know\w*|a test|a problem|about|always)\b"
)
# Here "right" is the student's own claim, which they are asked to defend.
OWN_CLAIM = re.compile(
    r"(\b(?:you (?:think|believe|feel)|do you know|convinc\w+|persuad\w+|whether|sure|confident|if)"
    r" (?:\S+ ){0,7}?(?:is|was|are|be|it) (?:the )?|\b(?:feels?|felt|seem\w*) (?=right .*you))"
    r"(?:right_or_wrong|right|correct)\b"
)
# What follows is the student's own remark.
ATTRIBUTED = re.compile(
    r"\byou (?:\w+ )?(?:said|say|wrote|mention|told|mean|think|thought|feel|felt|call|describ)"
)
# An unknown word is likely to be a verdict where it says what the student did, or what their work is.
JUDGING_PLACE = (
    r"\b(?:^you|you are|you have|so|too|very|is|was|be|go|went)(?: an?)? {0}\b|\b{0}(?<=ly)\b"
    r"|\b{0} (?:answer|result|work|reason|think|method|approach|strategy|explanation"
    r"|solution|start|step|idea)"
)

# The answer

# A number is declared to be the result.
RESULT = re.compile(
    r"(?:=|\b(?:is|are|be|was|were|gets?|gives(?: us| you)?|makes|leaves|to|have|has|needs?|so|therefore ,"
    r"|(?:total|answer|result) (?:of|as)))"
    rf" (?:(?:actually|just|only|simply|about|indeed|still) )?({NUMBER})(?! [-+*/^])"
    rf"|({NUMBER}) (?:\w+ )?(?:is|as) (?:the|our|your) (?:\w+ )?(?:answer|solution|result)"
)
CLAIM_END = re.compile(r"(?<= [.?!;] )|\bbut\b")
ECHO_OR_OPEN_QUESTION = re.compile(
    r"\byou(?: have)? (?:\w+ly )?(?:said|say|stated|wrote|got|found|calculated|mentioned|told|think)\b"
    r"|\b(?:how|why|what|where)\b[^,]{0,200}\? $"
)
# A criterion spells the answer out. This one reads the text as it was typed.
STATED_ANSWER = re.compile(r"\b(?:answer|solution|result) (?:is|of|as) (?=\S{0,3}\d)(.+)", re.IGNORECASE)
