"""A title for an item whose sheet gives none."""

import re

from criteria.guidance import SENTENCE_END

MOST_CHARACTERS = 70
_INSTRUCTION = re.compile(
    r"(?:calculate|compare|describe|determine|explain|find|give|identify|list|name|prove|show|solve|state"
    r"|summari[sz]e|write)\b",
    re.IGNORECASE,
)
_MATHS_MARKS = re.compile(r"\\[()\[\]]")


def title_for(problem: str) -> str:
    """What the problem asks: its last question, or else its last instruction, or else its first sentence."""
    sentences = [" ".join(each.split()) for each in SENTENCE_END.split(_MATHS_MARKS.sub("", problem))]
    sentences = [sentence for sentence in sentences if sentence] or ["Untitled"]
    # "Why?" and "Explain your answer." say nothing of the item.
    telling = [sentence for sentence in reversed(sentences) if len(sentence.split()) > 4]
    asked = (each for each in telling if each.endswith("?") or _INSTRUCTION.match(each))

    title = next(asked, sentences[0]).rstrip(".:")
    if len(title) <= MOST_CHARACTERS:
        return title or "Untitled"
    return title[:MOST_CHARACTERS].rsplit(" ", 1)[0].rstrip(",;:") + "…"
