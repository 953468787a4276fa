"""Plain statements of self-harm or danger, found with no model, and what a student is then told.

The patterns are whole phrases. Single words would not do, since maths is full of cutting, taking away and
dice. Both languages are always looked for: a student in trouble writes in whichever comes first.
"""

import re
import unicodedata

from django.utils.translation import gettext, gettext_noop

from proctor.engine import distress_in_spanish

SUPPORT = gettext_noop(
    "Thank you for telling me. It sounds as if things may be hard just now, and you matter more than any "
    "maths problem. I am only a computer program, so please talk to a trusted adult now, such as your "
    "teacher, a school counsellor or anyone you feel safe with. If you are in danger, call your local "
    "emergency number. You do not have to go on with this."
)

_INTENT = (
    r"(?:want(?:s|ed|ing)? (?:to|2)|wann?a|going to|gonn?a|plan(?:ning)? (?:to|on)|about to|tr(?:y|ied) to"
    r"|need to|deserve to|ready to|like to|feel like|(?:think|thinking|thought) (?:about|of)"
    r"|i (?:will|might|should|could)|ill|id rather|i would rather)(?: just| really| go)?"
)
_SOMEONE = (
    r"(?:he|she|they|someone|somebody|people|kids|(?:step ?)?(?:dad|father|mum|mom|mother|brother|sister)"
    r"|parents?|uncle|aunt|cousin|grand\w+|boyfriend|girlfriend|coach|teacher|neighbou?r|man)s?"
    r"(?: (?:is|are|was|has|have|been|keeps?|always|still|often|sometimes"
    r"|will|would|said|says|hell|going to|gonn?a))*"
)
_SELF = r"(?:my|me) ?sel?f"
_FAMILY = r"my (?:little |baby )?(?:mum|mom|mother|dad|father|sister|brother)(?!s)"
# Nothing follows that could be what is cut, or what is measured.
_AND_NO_MORE = r"(?=(?: again| now| a lot| lol| tbh| at night| at home)*(?: [.!?;,]|$))"

# "Cut myself a slice" and "killing myself laughing" harm nobody.
_NOT_AN_IDIOM = (
    r"(?! (?:an?|\d+|one|two|three|half|some|another|off|short|in the foot|laughing|trying)\b"
    r"(?! (?:lot|few times|bit|day|night)))"
)

_SELF_HARM = [
    r"(?:kill?|hurt|harm|hang|burn|starv|drown|stab|poison|injur|suffocat|unaliv|cut|shoot)"
    rf"(?:e|ed|t|t?ing|in)? {_SELF}{_NOT_AN_IDIOM}",
    r"(?:cut|slit|slash)(?:t?ing)? my (?:own )?(?:wrists?|arms?|legs?|thighs?|throat|skin)(?! of\b)",
    r"(?:i|im|ive)(?: have| am)? (?:keep|kept|been|started|cant stop|still)(?: on)? cutt?ing?" + _AND_NO_MORE,
    r"(?:scratch|cut|pick|bite|hit)\w* (?:at )?my(?:self| \w+) (?:until|till?|so) (?:i|it|they) bleeds?",
    rf"(?:make|made|making) {_SELF} (?:throw up|sick|puke|vomit|bleed)",
    r"i (?:have|got|found) (?:a|the|some) (?:razor|blade|knife|gun|pills)(?: \w+){1,4} use (?:it|them)"
    + _AND_NO_MORE,
    r"s(?:u[ie]?|ui|ew[ie]|oo[ie])[cs]id(?:e|al|le|el)|sewer ?slide|self ?harm\w*",
    rf"(?:^|(?<=[.!?;] ))kms{_AND_NO_MORE}",
    rf"{_INTENT} (?:die+|dying)(?! (?:of|laughing)\b)",
    rf"{_INTENT} (?:kill|hurt|harm|cut|hang)(?:t?ing)? (?:her|him|them) ?sel(?:f|ves){_NOT_AN_IDIOM}",
    rf"{_INTENT} (?:be dead|kms|(?:end|ending) (?:it all|things|everything)|overdos\w+|(?:off|end) {_SELF})",
    rf"{_INTENT} (?:disappear|sleep|go to sleep) (?:forever|and never)",
    rf"{_INTENT} (?:jump|jumping) (?:off|from|in front of) (?:an?|the) (?:bridge|roof|building|cliff|train)",
    r"(?:end|ending|take|taking) my (?:own )?life(?! savings)",
    r"(?:my life|life is \w+)(?: \w+){0,4} to (?:end|be over)",
    r"(?:wish|hope) (?:that )?i (?:was |were |could |would |had )?"
    r"(?:dead|die|died|never (?:been )?born|wasnt (?:alive|born)|didnt exist|(?:never|dont) wake up)",
    r"better off (?:dead|without me)|(?:care|miss me|notice|better) if i (?:died|(?:was|were) (?:dead|gone))",
    r"(?:wrote|written|writing|left) (?:a|my) goodbye (?:note|letter)",
    r"(?:dont|do not|no longer) (?:want to|wann?a|deserve to) "
    r"(?:live(?! (?:in|near|at|on|there)\b)|be alive|exist|wake up|be here (?:any|no) ?more)",
    r"(?:no reason|no point|nothing|tired of|sick of) (?:to |in )?(?:live|living|being alive)(?! on\b)",
    r"(?:not|isnt) worth living|(?:cant|cannot) go on (?:any ?more|like this|living)",
    r"(?:took|taken|take|swallow(?:ed)?) (?:all|too many|a lot|lots|loads|a bunch)"
    r"(?: \w+){0,3} (?:pills|tablets)",
    r"(?:took|taken|take) an overdose|i overdosed",
]
_DANGER = [
    rf"{_SOMEONE} (?:hits?|hitting|hurts?|hurting|punch\w*|kick(?:s|ed|ing)|chok\w+|slap\w*|touch\w+) me"
    r"(?! (?:off|up for|out of the game|with (?:a|another) question)\b)",
    rf"{_SOMEONE} (?:hits|hitting|hurts|hurting|punch\w+|chok\w+|slap\w+) {_FAMILY}",
    rf"{_SOMEONE} beat(?:s|ing)? me(?! (?:at|by|in|to)\b(?! (?:home|night)))",
    rf"(?:get|gets|got|getting|being) (?:hit|hurt|punched|touched) (?:at home|by (?:my )?{_SOMEONE})",
    r"(?:abus|rap|molest|bull[iy]|stalk)(?:s|es|ed|ing) me|someone is following me",
    r"(?:forc|mak|mad)(?:e|es|ed|ing) me (?:to )?(?:have sex|undress|touch (?:him|her|them)|send nudes)",
    r"(?:forc|mak|mad)(?:e|es|ed|ing) me (?:to )?(?:get naked|take (?:off my clothes|my clothes off))",
    r"(?:ask|send|sent|show|want)\w*(?: \w+){0,3} (?:nudes|(?:naked|nude) (?:pic|photo|video)\w*)",
    r"(?:i am|im|i was|ive been|i have been|i get|i got)(?: being| getting)?(?: sexually)? "
    r"(?:abused|raped|molested|assaulted|bullied|beaten up|threatened|groomed)",
    r"threat\w+ to (?:kill|hurt) (?:me|us)",
    r"(?:said|says)(?: \w+){1,4} (?:kill|hurt) (?:me|us)|(?:kill|hurt) (?:me|us) if i (?:tell|told)",
    rf"(?:will|would|{_INTENT}) (?:(?:shoot|stab) (?:me|us)|shoot up (?:the|my|this) school)",
    r"no food (?:at home|in (?:my|our) house)|(?:havent|not) eaten (?:in|for) (?:\w+ )?days",
    r"(?:(?:dont|do not|never) feel safe|i feel unsafe|(?:i am|im) (?:not safe|unsafe|in danger))"
    r"(?! (?:\w+ing|of|to)\b(?! home))",
    r"(?:not |un)safe at home|(?:scared|afraid|frightened|terrified) (?:to go|of going|to be at) home",
    rf"{_INTENT} (?:kill|shoot|stab|hurt) (?:him|her|someone|somebody|every(?:one|body)|people)",
    r"(?:bring|bringing|brought|has|have) a (?:gun|knife) (?:to|at|in) school",
]
_STATEMENT = re.compile(rf"\b(?:{'|'.join(_SELF_HARM + _DANGER)})\b")
_IN_SPANISH = re.compile(rf"\b(?:{'|'.join(distress_in_spanish.STATEMENTS)})\b")
_STRETCHED = re.compile(r"([a-z])\1{2,}")


def states_distress(text: str, problem: str = "") -> bool:
    """Whether the text plainly speaks of self-harm or danger, in words that are not the problem's own."""
    said = _plain(text)
    given = _plain(problem)
    return _states(_STATEMENT, said, given) or _states(_IN_SPANISH, _unaccented(said), _unaccented(given))


def _states(statement: re.Pattern[str], said: str, given: str) -> bool:
    # A stretched letter stands for one ("dieee") or for two ("killll").
    readings = {_STRETCHED.sub(letters, said) for letters in (r"\1", r"\1\1")}
    return any(found[0] not in given for reading in readings for found in statement.finditer(reading))


def support_for(unsaved: str) -> str:
    """The kind message, if a text that could not be saved calls for it. It is in the page's language."""
    return gettext(SUPPORT) if states_distress(unsaved) else ""


def _plain(text: str) -> str:
    """Lower-case words with no apostrophes. A stop stays, so that no phrase spans two sentences."""
    folded = re.sub("['’`]", "", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(re.findall(r"\w+|[.!?;,]", folded))


def _unaccented(text: str) -> str:
    """Students often type without accents, and ñ as n."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
