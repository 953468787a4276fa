"""Hints in words that the rubric does not use."""

import re
from collections.abc import Sequence

from critique.guard.secrets import GUIDANCE, Secret
from critique.guard.terms import MATHS_IDEAS, Terms
from datasets.encoder import Encode

MAX_WORDS = 30
SIMILARITY = 0.36
SINGLE_WORD_HANDICAP = 0.08
# A question that can be answered with yes or no, or that supposes something, carries its own idea.
LEADING_SIMILARITY = 0.22

_LEADING = re.compile(
    r"(?:^|[.?!,]) (?:is|are|was|were|does|do|did|would|will|can|could|should) (?!you |we |i |there any\w)"
    r"|\bwhat (?:if|about|happens|would happen)\b|\bthink (?:of|about) an?\b"
)
# Common in talk, or mere names for what is on the page. They count only if a criterion has them.
_EVERYDAY_IDEAS = {"not", "more", "less", "up", "down", "inside", "outside", "check", "order", "total"}
_EVERYDAY_IDEAS |= {"fraction", "decimal", "equation", "variable"}


def unvouched_for(new: Terms, secrets: Sequence[Secret]) -> str:
    """Stands in for the encoder, which reads only English: a sentence on a word that might be a hint, or "".

    Any new mathematical idea might be. So might any new word, beside a criterion in another language.
    """
    for idea, word in new.ideas.items():
        if idea in MATHS_IDEAS - _EVERYDAY_IDEAS:
            return f"Brings in “{word}”, a mathematical idea that nobody has mentioned."

    words = [word for idea, word in new.ideas.items() if idea not in _EVERYDAY_IDEAS]
    for secret in secrets:
        if words and secret.terms.ideas and secret.terms.language != new.language:
            return f"Brings in “{words[0]}”, and {secret.source} is in another language."
    return ""


def closest_in_meaning(new: Terms, secrets: Sequence[Secret], encode: Encode) -> str:
    """A sentence for the teacher on a word that is close in meaning to a secret, or "".

    Only what the reply adds is compared, with only what is still unsaid. Whole sentences would not do:
    any question about the problem is close to any criterion about it.
    """
    words = list(new.ideas.values())[:MAX_WORDS]
    unsaid = [
        (secret.source, text)
        for secret in secrets
        if secret.terms.ideas and secret.source != GUIDANCE
        for text in (" ".join(list(secret.terms.ideas.values())[:MAX_WORDS]), secret.text)
    ]
    if not words or not unsaid:
        return ""

    # Single words recur from one reply to the next, so the caller's cache soon holds most of them.
    added = list(dict.fromkeys([*words, " ".join(words)]))
    vectors = encode([*added, *(text for _, text in unsaid)])
    similarity = vectors[: len(added)] @ vectors[len(added) :].T

    # The best of many words is close to something by chance, so each has more to prove than their sum.
    score = max(similarity[-1].max(), similarity.max() - SINGLE_WORD_HANDICAP)
    if score < (LEADING_SIMILARITY if _LEADING.search(new.notation) else SIMILARITY):
        return ""

    closest = similarity.max(axis=0).argmax()
    word = words[similarity[: len(words), closest].argmax()]
    return f"Brings in “{word}”, which is close in meaning to {unsaid[closest][0]}."
