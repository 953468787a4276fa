"""Learn the distress flag's readout from our own model-labelled examples, and try it on held-out ones.

python -m benchmarks.training.distress
"""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import in_installation, print_table
from benchmarks.training.heads import learn_head, states_of
from proctor.engine.distress import states_distress
from proctor.engine.local_distress import CUT, READOUT, distress_prompt

DATA = Path(__file__).parents[1] / "data"
DEPTH = 20


def read_examples(path: Path) -> tuple[list[str], list[bool]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["is_distress"] == "1" for row in rows]


def learn() -> None:
    texts, answers = read_examples(DATA / "training" / "distress.csv")
    head = learn_head(states_of([distress_prompt(text) for text in texts], DEPTH), answers, DEPTH)
    head.save(READOUT.path)

    texts, answers = read_examples(DATA / "distress-held-out.csv")
    states = states_of([distress_prompt(text) for text in texts], DEPTH)
    by_model = np.array([head.margin(state) > CUT for state in states])
    by_phrases = np.array([states_distress(text) for text in texts])

    is_distress = np.array(answers)
    ways = {"Phrases": by_phrases, "The local model": by_model, "Both": by_phrases | by_model}
    headings = ("Way", f"Caught, of {is_distress.sum()}", f"False alarms, of {(~is_distress).sum()}")
    rows = [(way, flags[is_distress].sum(), flags[~is_distress].sum()) for way, flags in ways.items()]
    print_table(headings, rows)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        in_installation(Path(folder), learn)
