"""Learn the scorer's readout from our own model-labelled examples. It takes two cores about ten minutes.

python -m benchmarks.training.scoring
"""

import json
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from benchmarks.harness import in_installation
from benchmarks.training.heads import leaning_to_yes, states_of
from cdp.local.prompts import Prompt
from cdp.local.readouts import Head
from cdp.local.tasks import open_network
from criteria.rubric import Rubric
from datasets.content import Content, Line
from scoring.engines.local_model.reading import READOUT, READOUT_WITH_NOTES, prompt_for

FOLDER = Path(__file__).parents[1] / "data" / "training" / "scoring"

# These five were chosen on the demo's two items and the first five of Khan's algebra items.
DEPTH = 24
RIDGE = 1.0
# What is learnt tells near misses apart best, and the model's own leaning to Yes carries over best.
LEANING_SHARE = 0.4
CUT = 0.05
CUT_WITH_NOTES = 0.4

# Puts margins on about the scale of a model's own logits.
SCALE = 3


class Examples(NamedTuple):
    """Responses to one criterion."""

    prompts: list[Prompt]
    are_met: list[bool]


def examples() -> Iterator[Examples]:
    items = [item for path in sorted(FOLDER.glob("*.json")) for item in json.loads(path.read_bytes())]
    for item in items:
        rubric = Rubric(item["problem"], item["answer"], tuple(item["criteria"]), item.get("guidance", ""))
        responses = item["responses"]
        contents = [
            Content(each["answer"], lines=map(Line, cycle(["student", "proctor"]), each["turns"]))
            for each in responses
        ]
        for index, criterion in enumerate(rubric.criteria):
            prompts = [prompt_for(rubric, criterion, content) for content in contents]
            yield Examples(prompts, [each["met"][index] for each in responses])


def learn() -> None:
    sets = list(examples())
    states_by_set = [states_of(each.prompts, DEPTH) for each in sets]
    states = np.concatenate(states_by_set)

    # Every set is about half met, so only what differs within a set is worth learning.
    differences = np.concatenate([each - each.mean(axis=0) for each in states_by_set])
    targets = np.concatenate([2 * (np.array(each.are_met) - np.mean(each.are_met)) for each in sets])
    spread = states.std(axis=0) * states.shape[1] ** 0.5
    learnt = Ridge(RIDGE, fit_intercept=False).fit(differences / spread, targets).coef_ / spread

    leaning = leaning_to_yes(states, spread=0.5)
    weights = ((1 - LEANING_SHARE) * learnt + LEANING_SHARE * leaning).astype(np.float32)

    for readout, cut in ((READOUT, CUT), (READOUT_WITH_NOTES, CUT_WITH_NOTES)):
        bias = -float((states @ weights).mean()) - cut
        Head(open_network().fingerprint, DEPTH, SCALE * weights, SCALE * bias).save(readout.path)
    print(f"Learnt from {len(states)} examples of {len(sets)} criteria.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        in_installation(Path(folder), learn)
