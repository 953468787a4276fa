"""How the local model is asked whether one response meets one criterion. It never sees a label."""

from pathlib import Path

from cdp.local.prompts import Prompt, quoted
from cdp.local.readouts import Readout
from cdp.local.tasks import Reading, Task, read
from criteria.guidance import guidance_for
from criteria.rubric import Rubric
from datasets.content import Content

_FOLDER = Path(__file__).parent / "prompts"
# The readouts were learnt for this very wording: after any change here, learn them again.
READOUT = Readout(_FOLDER / "reading.npz")
# Notes on marking make the model more lenient with every response, so this one has a stricter cut.
READOUT_WITH_NOTES = Readout(_FOLDER / "reading_with_notes.npz")
INTRODUCTION = (_FOLDER / "reading.txt").read_text(encoding="utf-8")
QUESTION = "Does the response below meet this criterion? Answer Yes or No."

FIXED_WORDING = f"{INTRODUCTION}{QUESTION}\n{READOUT.digest} {READOUT_WITH_NOTES.digest}"


def ask(rubric: Rubric, criterion: str, content: Content) -> Task[Reading]:
    readout = READOUT_WITH_NOTES if describe_notes(rubric, criterion) else READOUT
    return read(prompt_for(rubric, criterion, content), readout)


def prompt_for(rubric: Rubric, criterion: str, content: Content) -> Prompt:
    """Holds no other criterion, so that editing one leaves the others' readings good."""
    notes = describe_notes(rubric, criterion)
    # The notes may speak of "the second criterion".
    number = f" {rubric.criteria.index(criterion) + 1}" if notes else ""
    asked = f"{notes}Criterion{number}: {criterion}\n\n{QUESTION}\n\n"
    # Many students give the same answer, so it too is read once.
    answer = describe_answer(content)
    return Prompt((f"{INTRODUCTION}\n", describe_problem(rubric), asked, answer, describe_lines(content)))


def describe_problem(rubric: Rubric) -> str:
    fields = {"Problem": rubric.problem, "Figure": rubric.figure_description, "Right answer": rubric.answer}
    return "".join(f"{name}: {text}\n\n" for name, text in fields.items() if text)


def describe_notes(rubric: Rubric, criterion: str) -> str:
    """Shown what meets another criterion, the model credits that to this one too."""
    notes = guidance_for(rubric.criteria.index(criterion) + 1, rubric.guidance, len(rubric.criteria))
    return f"Notes on marking: {notes}\n\n" if notes else ""


def describe_answer(content: Content) -> str:
    return f"Answer: {quoted(content.initial_answer)}\n" if content.initial_answer else ""


def describe_lines(content: Content) -> str:
    speakers = {"student": "Student", "proctor": "Question"}
    return "\n".join(f"{speakers[line.role]}: {quoted(line.text)}" for line in content.lines)
