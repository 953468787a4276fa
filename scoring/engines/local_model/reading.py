"""How the local model is asked whether one response meets one criterion. It never sees a label."""

from pathlib import Path

from cdp.local.prompts import Prompt, quoted
from cdp.local.readouts import Readout
from criteria.rubric import Rubric
from datasets.content import Content

_FOLDER = Path(__file__).parent / "prompts"
# The readout was learnt for this very wording: after any change here, learn it again.
READOUT = Readout(_FOLDER / "reading.npz")
INTRODUCTION = (_FOLDER / "reading.txt").read_text(encoding="utf-8")
QUESTION = "Does the response below meet this criterion? Answer Yes or No."

FIXED_WORDING = f"{INTRODUCTION}{QUESTION}\n{READOUT.digest}"


def prompt_for(rubric: Rubric, criterion: str, content: Content) -> Prompt:
    """Holds no other criterion, so that editing one leaves the others' readings good."""
    # Guidance may speak of "the second criterion".
    number = f" {rubric.criteria.index(criterion) + 1}" if rubric.guidance else ""
    asked = f"Criterion{number}: {criterion}\n\n{QUESTION}\n\n"
    return Prompt((f"{INTRODUCTION}\n", _describe_item(rubric), asked, _describe_work(content)))


def _describe_item(rubric: Rubric) -> str:
    fields = {
        "Problem": rubric.problem,
        "Figure": rubric.figure_description,
        "Right answer": rubric.answer,
        "Notes on marking": rubric.guidance,
    }
    return "".join(f"{name}: {text}\n\n" for name, text in fields.items() if text)


def _describe_work(content: Content) -> str:
    lines = [f"Answer: {quoted(content.initial_answer)}"] if content.initial_answer else []
    for line in content.lines:
        speaker = "Student" if line.role == "student" else "Question"
        lines.append(f"{speaker}: {quoted(line.text)}")
    return "\n".join(lines)
