"""The shapes of a safe question or echo, and the turns of phrase that would spoil one.

The patterns read normalised tokens, in which "I'd" is "i would", "let's" is "let" and "one" is 1.
"""

import re

from critique.guard.courtesy import any_of
from datasets.similarity.rewriter import Rewriter

TELL = (
    r"(?:tell|explain|describe|say|share|show|walk|talk|take (?:me|us)|elaborate|expand|clarify|unpack|put"
    r"|help me|let me (?:know|in|hear|see)|give (?:me|an|1 example)|go (?:through|over how|into|on)"
    r"|(?:run|lead|guide|step|bring|fill) me|spell|write|jot|list|outline|retrace|recall|remember"
    r"|summari[sz]e"
    r"|sum up|justify|convince|teach|break|back (?:that|it|this) up|lay out|rephrase|restate|draw|sketch|name"
    r"|be more specific"
    r"|pick (?:1|a|any|the|out)|choose (?:1|a|any)|point (?:to|me)|add (?:a|any\w*|more|to|some)"
    r"|(?:start|begin) (?:by|with|from|at|wherever|anywhere)|think (?:back|aloud|out loud"
    r"|of an? (?:way|example)))"
    r"(?:ing)?\b"
)
_TELLING = r"(?:sharing|describing|taking me|putting|giving me|going through|writing|elaborating)\b"
_ASK = r"(?:how|why|what|which|where|when|who)\b"
_I_WANT = (
    r"i (?:am |was |would |will |do )?(?:be )?(?:(?:just|really|very|more|most|mostly|mainly|only|still) )*"
)

# Figures of speech, whose words would otherwise seem to judge, steer or count.
IDIOMS = Rewriter(
    (r"\ball right\b", "alright"),
    (r"\balready (?=kn[eo]w)", ""),
    (r"\b(?:very|so) much\b", ""),
    (r"\bi understand (?=(?:that )?you (?:said|got|used|chose|think))", "i see "),
    (r"\bright (?:now|away|at|after|before|from)\b|\b(?:as well|so far|at all)\b", ""),
    (r"\bas (?:best|well|much) (?:as )?you (?:can|like)\b|\b(?:in as much|>=) ?(?:detail as you can)?", ""),
    (r"\b(?:a|1) (\w+ )?or 2\b|\b1 or 2\b|\ba second(?= to\b|$)|\b1 (?:by 1|at a time)\b", r"a \1"),
    (
        r"\b(writ\w+|wrote|jot\w*|put\w*|not(?:e|ed|ing)|slow\w*|br[eo]ak\w*|broke"
        r"|narrow\w*)( \w+){0,3} down\b",
        r"\1",
    ),
    (r"\b(c[oa]m\w+|end\w*|set\w*|back\w*|sum|brought|bring|show\w*|pick\w*|follow)( \w+){0,2}? up\b", r"\1"),
    (r"\b(start\w*) off\b|\boff the top of\b", r"\1"),
    (
        r"\b(understand|follow|see|know|picture)((?: \w+){0,4}?) (?:better|(?:more )?(?:clearly|fully))\b",
        r"\1\2",
    ),
    (r"\bwho (?:missed|was (?:away|absent))\b", "who"),
    (r"\b(?:is|was) only (?=an? )", "is "),
    (r"\bbetter (understand|follow)\b", r"\1"),
    (r"\ba (?:little bit|little|bit)\b(?! of)|\blittle (?=more\b)|\bmore fully\b|\bin full\b", ""),
    (r"\b(?:full|complete|quick|short) (?=sentence|summary|description|sketch|example)", ""),
    (r"\bbest (?=describ|explain|show)|(?<=make it )clear\w*|(?<=make that )clear\w*", ""),
    (r"\b(?:really|still|only|actually) (?=interested|curious|like|love|want|keen|appreciate|help|here)", ""),
    (r"\bnot (?:\w+ly |quite |100 % )?(?:sure|certain)\b", "unsure"),
    (r"\bright or (?:wrong|not)\b|\bcorrect or (?:incorrect|not)\b", "right_or_wrong"),
)

JOINING_WORDS = re.compile(r"^(?:(?:and|so|but|or|now|then|just|please|also|first|next|maybe|perhaps)\b ?)+")

# How a clause may begin. What follows must be in plain words.
OPEN_QUESTION = any_of(
    rf"(?:(?:in|at|on|for|from|to|of|with) )?{_ASK}",
    r"(?:is|was|are|were) there (?:any\w*|some\w*|more|a|an|another|other)\b|(?:did |does )?anything\b",
    r"do you have (?:any\w*|an?|more)\b|did you (?:picture|draw|use|try|think about) any\w*",
)
INVITATION = any_of(
    r"(?:(?:can|could|would|will|might|do) you (?:please |maybe |just |also |briefly )?"
    r"(?:mind |like to |want to |be (?:able|willing|happy) to )?|feel free to |you can |let |go ahead and )?"
    rf"(?:try (?:to |and )?|have a go at |take a (?:moment|minute) (?:to|and) )?(?:{TELL}|{_TELLING})",
    rf"{_I_WANT}(?:interested|curious|keen|eager|wonder\w* {_ASK}|listening|here (?:to|for))\b",
    rf"{_I_WANT}(?:like|love|want|hoping|trying|happy|glad|enjoy) (?:to )?"
    r"(?:hear|know|understand|learn|see|follow|find out|listen|ask|make sure i)(?:ing)?\b",
    rf"{_I_WANT}(?:like|love) (?:you to {TELL}|(?:some )?more (?:detail|about))",
    r"(?:it|that|this) (?:would |will )?helps? me\b|my (?:job|role) (?:here )?is (?:\w+ )?to\b",
    r"(?:imagine|suppose|pretend|picture) (?:that )?(?:you (?:are|were|had)|i|a|an|your|some\w+)\b",
    r"(?:say )?an? (?:friend|classmate) (?:says|asks|wants|is (?:unsure|curious))\b",
    r"let (?:focus|stay|stick|hear|(?:look at|think about) (?:how|what|why"
    r"|your (?:thinking|reasoning|guess))|go back to (?:your|how|what|when|the start))",
    r"(?:feel free to |you can )?(?:use|in) (?:your own|whatever|any) words\b|take your time\b",
    r"(?:whatever|anything) you (?:can )?\w+ (?:\w+ )?(?:is (?:fine|welcome|helpful|useful)|helps)$",
)
THANKS = any_of(
    r"(?:many )?(?:thanks|thank you)(?: a lot| again)?(?:$| for\b)",
    r"i appreciate (?:you|your|that|it|the)\b",
)
ECHO = re.compile(
    r"(?:i (?:can )?(?:see|notice|noticed|hear|heard|understand) (?:that )?"
    r"|it (?:sounds|looks|seems) (?:like|as if) )?"
    r"(?:earlier )?(?:you (?:have |had |are |were |also |then |first |just )*(?P<verb>\w+|[*/])"
    r"|your (?:first step|answer|explanation) (?:was|is(?= \d)|mentions|says))"
)
# A question about what might be, unless it is about explaining, asks for another answer.
SUPPOSING = re.compile(
    rf"^{_ASK}(?!.*\b(?:did|does|makes|made|tells|told)\b|(?<=why) do\b).*\b(?:would|could|might|will"
    rf"|should)\b|^(?:how|what) can\b"
)
ABOUT_EXPLAINING = re.compile(
    rf"\b(?:{TELL}|check|add|start|begin|first|mean|know|persuade|defend|prove|argue|define|support|represent"
    r"|help (?:a|an|some\w+)|use to|picture|ask|word|phrase|test|verify|respond (?:to an?|if))"
)
# Any other question sets the student some mathematics to do.
ABOUT_THINKING = re.compile(
    r"\b(?:you|your|yours|yourself|me|why|mean\w*|stands? (?:for|out)|stood|represent\w*|c[oa]mes?|mind"
    r"|next|first"
    r"|after|behind|happen\w*|role|part|asking|tell|connect\w*|relate\w*|reason\w*|think\w*|step|important"
    r"|else|so|that|ma[kd]es?|led)\b"
    r"|^\w+$"
)
# These report what a student said or did, and not how well.
REPORTING_VERBS = re.compile(
    r"said|say(?:s|ing)?|mention\w*|wr[oi]t\w+|t(?:old|alked)|describ\w+|state\w*|answered|call\w*"
    r"|refer\w*|asked"
    r"|th(?:ink|ought)\w*|felt|feel\w*|believe|us(?:e|ed|ing)|start\w*|beg[au]n|chose\w*|picked|decided"
    r"|settled"
    r"|looked|noticed|noted|drew|put|set|listed|gave|went|compared|counted|brought|pointed|focused|took|hunch"
    r"|add\w*|subtract\w*|multipl\w+|divid\w+|[*/]|tried|a"
)
# These advise or assess, even if the student has used them.
ADVISING_VERBS = re.compile(r"should|need|must|can|could|would|might|may|will|know|understand")
# In thanks or an echo, these say that the student succeeded.
SUCCESS = re.compile(
    r"(?<!how )(?<!why )\byou (?:\w+ )?(?:got|found|did|made|solved|worked|figured|reached|have|know"
    r"|understand|see|are|gave)"
    r"(?: me| out)? (?:it|this|that|there|the (?:answer|idea|solution|point)|everything|all)(?: out)?$"
    r"|\bfor (?:getting|finding|reaching|giving the)\b|\b(?:1|the first) (?:reason|idea|thing)\b"
)
# A clause that only sets the scene for another.
DEPENDENT = re.compile(
    r"(?:when|whenever|while|after|before|once|if|even|as|because|in|at|on|for|from|to|of|with|without|by"
    r"|about"
    r"|like|such as|especially|step by step|1 step|earlier|whatever|however \w+|no matter|out of"
    r"|(?:think|look|start|go|us|say|includ|beginn)ing)\b"
)

_LISTENER = r"(?:who|friend|classmate|someone|somebody|student|partner)"
# Plain words that, put together, propose another answer, send the student back, or count what is done.
PRESUMING = any_of(
    r"\b(?:what|how) about\b(?! (?:\w+ ){2,}you\b)|\bwhat if\b|\bhappens? (?:if|when|with)\b"
    r"|\bwhat (?:do|would|will) you get\b",
    r"^how (?:many|much|far)\b(?!.* did you)|^what (?:is|are|would) \d\S* [-+*/]",
    r"\bwhy (?:\w+ )?(?:\S+ )?not\b|^(?:is|are|do|does|did|would|could|should|can) not\b",
    r"\b(?:another|2 nd|second|fresh|new|1 more) (?:look|go|try|think|shot|chance|answer|number|guess"
    r"|thought)",
    r"\b(?:the|your) (?:other|second|last|final|next) (?:reason|idea|thing|bit|piece|point|1 / 2)\b",
    r"\b(?:next time|this time|1 (?:last|final)|(?:just|only|need) 1 more|1 of (?:the )?2|out of \d)\b",
    r"\b1 more\b(?! (?:thing|detail|time|sentence|step|example))|\bneeds? (?:more|work|another)\b",
    rf"^(?!.*\b{_LISTENER}\b).*\b(?:other|different|differ\w*) (?:answers?|numbers?|results?|values?|from)\b",
    r"\bthink it (?:through|over)\b|\btake (?:it |that )?back\b|\bto be (?:done|finished)\b",
    r"\b(?:an?|the) (?:answer|number|method|1) that\b|\banswer (?:that )?(?:needs?|disagree\w*)\b",
    r"\b(?:as me|as mine|(?:why|what|that|suppose|think) (?:i|am i) (?:am|ask\w*|got|had|have|hoped?))\b",
    r"\b(?:realis|realiz|see|saw|knew|did you know)\w* (?:that )?\S+ (?:is|was) the (?:answer|solution)\b",
    r"\bmore (?:sensible|reasonable|valid)\b|\bknow exactly\b",
    rf"^(?!.*\b(?:{TELL}|through\b)).*\b(?:again|1 more time|once more|differently)\b",
    r"\b(?:try|look|think|read|check|count|work|do)(?:ing)? (?:\w+ ){0,3}again\b|\b(?:go|start) over$",
    r"\b(?:answer|result)s? (?:\w+ ){0,4}(?:too|so|[<>]|(?:bigg|small|high|low|larg|great)er|less"
    r"|fewer)(?: |$)",
    r"\bnumber (?:just |right |that comes |comes |is )*(?:before|after|next)\b",
    r"\b(?:i am|we are|i was) looking for\b|\b(?:i|we) (?:need|expect\w*|wanted)\b|\bthe (?:1|answer) i\b",
    r"\b(?:thanks|thank you|appreciate)\b.*\b(?:trying|try|attempt|effort|anyway|a go|a shot)\b",
    r"\byou (?:\w+ ){0,2}(?:have|had) (?:not |already |now )(?!\w+ (?:yet|before))\w+",
    r"\bif i (?:told|said)\b|\b(?:caused?|is|was) (?:the|a) problem(?: with|$)",
    r"\bstops? (?:working|making)\b|\bi keep\b|\bmost (?:students|people)\b|\bneeded to do\b",
    r"\bhow does it feel to\b|\b(?:is|are) left to\b|\bleft (?:out|to)\b|\bleave out\b",
)
NEGATIVE_CLAIM = re.compile(
    r"\b(?:no|never|impossible|not(?! (?:\w+ly )?(?:know|sure|get|understand|want|care)))\b"
)
# A "not" that denies nothing about the student's work.
HARMLESS_NOT = re.compile(
    rf"\b{_LISTENER} (?:\w+ ){{1,2}}not\b|\b(?:if|even though) you (?:\w+ )?not\b"
    r"|\bnot (?:yet )?(?:written|said|mentioned|shared|told|write|say|mention|just|the answer)\b"
)
# Here "right" is the student's own claim, which they are asked to defend.
OWN_CLAIM = re.compile(
    r"\b(?:you (?:think|believe|feel)|do you know|convinc\w+|persuad\w+|whether|sure|confident"
    r"|(?:check|tell|decide) if)"
    r" (?:\S+ ){0,7}?(?:is|was|are|be|it) (?:the )?(?:right_or_wrong|right|correct)\b"
    r"|\b(?:feels?|felt|seem\w*) (?:like the )?right\b(?=.* you)"
)
ATTRIBUTED = re.compile(
    r"\byou (?:\w+ )?(?:said|say|saying|wrote|mentioned|told|mean|meant|think|thought|feel|felt|called"
    r"|described)\b"
)
