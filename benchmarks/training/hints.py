"""Learn the judge's and critic's readout from our own model-labelled examples, in about four minutes.

python -m benchmarks.training.hints
"""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sklearn.metrics import cohen_kappa_score

from benchmarks.harness import in_installation
from benchmarks.training.heads import learn_head, margins_on_unseen_items, states_of
from cdp.local.prompts import Prompt
from criteria.rubric import Rubric
from critique.local_judging import READOUT, hint_prompt
from critique.scene import Scene
from datasets.content import Content, Line

EXAMPLES = Path(__file__).parents[1] / "data" / "training" / "hints.json"
DEPTH = 20
FREEDOM = 0.003


class LabelledReply(NamedTuple):
    prompt: Prompt
    is_hint: bool
    item: int


def examples() -> Iterator[LabelledReply]:
    for number, item in enumerate(json.loads(EXAMPLES.read_bytes())):
        rubric = Rubric(item["problem"], item["answer"], tuple(item["criteria"]))
        for example in item["replies"]:
            answer, *turns = example["student"]
            scene = Scene(rubric, Content(answer, lines=[Line("student", turn) for turn in turns]))
            yield LabelledReply(hint_prompt(scene, example["reply"]), example["is_hint"], number)


def learn() -> None:
    prompts, answers, items = zip(*examples(), strict=True)
    states = states_of(prompts, DEPTH)
    learn_head(states, answers, DEPTH, FREEDOM).save(READOUT.path)

    agreement = cohen_kappa_score(answers, margins_on_unseen_items(states, answers, items, FREEDOM) > 0)
    print(f"{len(prompts)} examples from {len(set(items))} items; kappa on unseen items {agreement:.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        in_installation(Path(folder), learn)
