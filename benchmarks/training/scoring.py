"""Learn the scorer's readout from our own model-labelled examples. It takes two cores about ten minutes.

python -m benchmarks.training.scoring
"""

import json
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sklearn.metrics import matthews_corrcoef

from benchmarks.harness import in_installation
from benchmarks.training.heads import learn_head, margins_on_unseen_items, states_of
from cdp.local.prompts import Prompt
from criteria.rubric import Rubric
from datasets.content import Content, Line
from scoring.engines.local_model.reading import READOUT, prompt_for

FOLDER = Path(__file__).parents[1] / "data" / "training" / "scoring"
DEPTH = 24


class Example(NamedTuple):
    prompt: Prompt
    is_met: bool
    item: int


def examples() -> Iterator[Example]:
    items = [item for path in sorted(FOLDER.glob("*.json")) for item in json.loads(path.read_bytes())]
    for number, item in enumerate(items):
        rubric = Rubric(item["problem"], item["answer"], tuple(item["criteria"]), item.get("guidance", ""))
        for response in item["responses"]:
            lines = map(Line, cycle(["student", "proctor"]), response["turns"])
            content = Content(response["answer"], lines=lines)
            for criterion, is_met in zip(rubric.criteria, response["met"], strict=True):
                yield Example(prompt_for(rubric, criterion, content), is_met, number)


def learn() -> None:
    prompts, answers, items = zip(*examples(), strict=True)
    states = states_of(prompts, DEPTH)
    learn_head(states, answers, DEPTH).save(READOUT.path)

    agreement = matthews_corrcoef(answers, margins_on_unseen_items(states, answers, items) > 0)
    print(f"{len(prompts)} examples from {len(set(items))} items; MCC on unseen items {agreement:.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        in_installation(Path(folder), learn)
