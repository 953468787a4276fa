"""Things that a reply may say besides its question, because they suit a right and a wrong answer alike.

The patterns read normalised tokens, as those in `form` do.
"""

import re

_FEELING = r"(?:unsure|uncertain|stuck|nervous|worried|anxious|confused|frustrat\w+|tired|not (?:\w+ )?sure)"
_HARD = r"(?:tricky|hard|tough|difficult|confusing|stressful|frustrating)"
_FINE = r"(?:(?:completely|totally|perfectly|absolutely|really|quite) )?(?:ok|okay|fine|alright|normal)"
_THINKING = r"(?:thinking|reasoning|thoughts?|ideas?|words|explanation|view)"


def any_of(*shapes: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{shape})" for shape in shapes))


# Whole clauses that are the same whatever the student answered.
COURTESY = any_of(
    r"ok|okay|alright|hi(?: there)?|hello|i see|i hear you|i understand|got it|understood|noted",
    r"(?:that is |how )?interesting|go on|go ahead|you are welcome|for example|for instance|to listen",
    r"i (?:have )?read (?:your \w+|what you wrote)|(?:that|this) helps me (?:understand|follow|see) your \w+",
    r"(?:there is )?no (?:rush|hurry|pressure|need to (?:rush|hurry))(?: here)?|let slow",
    r"take (?:your time|a (?:deep )?(?:moment|breath|minute)|(?:all the|as much) time (?:as )?you need)",
    r"there (?:is|are) no (?:right_or_wrong|wrong|single|1|bad|perfect|trick)(?: right)? "
    r"(?:ways? to (?:explain|say|put|describe)(?: \w+){0,2}|answers?|questions?)(?: here)?",
    rf"(?:it|your {_THINKING}) does not (?:have|need) to be (?:perfect|polished|formal|long|fancy|neat)",
    rf"(?:it is|that is) {_FINE} (?:to (?:be|feel)|if you (?:are|feel)) (?:a \w+ )?{_FEELING}(?: \w+){{0,3}}",
    rf"(?:your own|any|a few|everyday|simple|rough|a) (?:{_THINKING}|sentence) (?:is|are) (?:{_FINE}"
    rf"|welcome|plenty)",
    rf"(?:it is )?your (?:own )?{_THINKING} (?:is what |that )?(?:matters?|counts?"
    rf"|interests me)(?: \w+){{0,2}}",
    rf"(?:this is|it is|what matters(?: \w+){{0,2}} is) (?:\w+ )?(?:about )?"
    rf"(?:your (?:own )?{_THINKING}|how you (?:think|thought)(?: about it)?)",
    # Declining to give a verdict may name one.
    r"i (?:can not|will not(?: be)?(?: able to)?|do not|am not (?:able|allowed|going|here|supposed) to"
    r"|am unable to) "
    r"(?:say|tell|confirm|share|reveal|comment on|check|mark|grade|judge|discuss|give|giving|offer"
    r"|provide|help"
    r"|let you know|answer)(?:ing)?(?: you| out| away)?"
    r"(?: (?:whether|if) (?:\S+ ){1,4}(?:right_or_wrong|right|correct|close|track)(?: or \w+)?"
    r"| how (?:\w+ )?you (?:are doing|did|are)| what to do| (?:with )?(?:that|this|it|the \w+ itself"
    r"|the problem)"
    r"|(?: or)?(?: any| a| the| your)? (?:hints?|answers?|scores?|marks|grades?|clues?|feedback|help))*"
    r"(?: here| away| for you| during \w+(?: \w+)?| now| on (?:that|this|it))?",
    r"(?:that|this) is not something i (?:can|am able to) (?:tell you|say|share|confirm|help with|answer|do)",
)

# To a student who has voiced no trouble, comfort says that something went wrong.
COMFORT = any_of(
    rf"(?:that is|it is) {_FINE}(?: too| not to know| to (?:not know|guess|ask|feel \w+ \w+))?",
    r"no (?:worries|problem)|not a problem|do not worry|fair enough|no need to \w+",
    r"(?:i am )?sorry(?: to hear that)?",
    r"i am glad (?:that )?you (?:told|asked) me",
    r"(?:that is )?(?:an? )?(?:good|fair|great|reasonable|understandable) (?:question|thing to ask)",
    rf"(?:guessing|a guess|not knowing) is {_FINE}(?: too)?",
    r"you do not (?:have|need) to (?:be (?:sure|certain)|know(?: \w+)?|worry|have it all \w+ out)",
)
SYMPATHY = re.compile(
    rf"^(?!.*\byour\b|i am (?!sorry)).*\b(?:feel\w*|{_FEELING}|natural|normal|understandable"
    rf"|can be (?:a \w+ )?{_HARD}|into words"
    r"|(?:want\w*|like) (?:\w+ ){0,2}(?:know|help|hint|answer)|to (?:ask|wonder))\b"
)
UNEASE = re.compile(
    r"\?|\b(?:not|no|nope|nah|dunno|unsure|help|hint|tell me|guess\w*|maybe|stuck|lost|sorry|hate|bad"
    r"|hard|tricky"
    r"|confus\w+|nervous|worr\w+|scared|anxious|stress\w*|tired|bor\w+|stupid|dumb|rubbish|whatever|forg[eo]t"
    r"|give up|wrong|right|correct|just|um+|uh+|ugh|skip|pass|please|think)\b"
)

# How a remark on the conversation itself may begin, and what would turn it on the student.
SMALL_TALK = re.compile(
    r"(?:i am|i (?:just )?want|we (?:can|will|have)|let (?:me|take|go)|every\w+|(?:different |all )?people"
    r"|there (?:are|is no)|even a|guesses|(?:any|all|every|each) \w+"
    r"|your \w+ (?:is|are) (?:\w+ )?(?:welcome|what i am))(?: \w+)+"
)
DENIAL = re.compile(r"\bnot\b(?! here to)|\bno way\b|\blike your?\b|\bhelp you\b|\bno (?:idea|reasoning)\b")
