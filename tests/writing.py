"""Generated student writing, varied in length, vocabulary, numbers and spelling."""

import random

from datasets.content import LABELS, Content, FollowUp

_OPENINGS = ("First", "Then", "So", "Basically", "After that", "I think", "um", "To check,", "My friend said")
_THINGS = (
    "credits", "tickets", "marbles", "pizzas", "metres of rope", "stickers", "buses", "litres", "pages",
    "eggs", "tiles", "coins", "seats", "laps", "bricks", "seeds", "crayons", "minutes", "boxes", "beads",
)  # fmt: skip
_CLAUSES = (
    "I divided {a} {thing} by {b} and got about {c}",
    "there are {a} {thing} and each go uses {b}",
    "you cannot have part of one, it has to be a whole number like {c}",
    "one more would go over the {a} {thing}",
    "I drew a number line and jumped in {b}s until {a}",
    "\\( {b}x + {c} \\le {a} \\) so I took {c} from both sides",
    "I guessed {c} because it looked about right for {other}",
    "it is like sharing {other} between {b} people with {c} left",
    "I made a table of {thing} against {other} and saw a pattern",
    "rounding up gives {c}, which costs too many {thing}",
    "I added {b} again and again, {c} times",
    "the remainder of {b} {other} is not enough for anything",
    "I wasn't sure whether to multiply or take away the {other}",
    "half of {a} is near {c} and doubling gets you back",
    "the graph of {other} is a straight line that crosses at {b}",
    "we did one with {other} last week and it worked the same way",
)


def sentence(dice: random.Random) -> str:
    clause = dice.choice(_CLAUSES).format(
        a=dice.randint(20, 400),
        b=dice.randint(2, 19),
        c=dice.randint(1, 60),
        thing=dice.choice(_THINGS),
        other=dice.choice(_THINGS),
    )
    words = [word[:-1] if len(word) > 4 and dice.random() < 0.05 else word for word in clause.split()]
    return f"{dice.choice(_OPENINGS)} {' '.join(words)}."


def paragraph(dice: random.Random) -> str:
    return " ".join(sentence(dice) for _ in range(dice.choice((1, 2, 2, 3, 3, 4))))


def labelled_responses(dice: random.Random, count: int) -> list[tuple[Content, str]]:
    """Equal numbers of each label. One in ten goes on to a second turn."""
    return [
        (
            Content(
                str(dice.randint(5, 9)),
                paragraph(dice),
                (FollowUp("Can you say more?", sentence(dice)),) if number % 10 == 9 else (),
            ),
            LABELS[number % len(LABELS)],
        )
        for number in range(count)
    ]
