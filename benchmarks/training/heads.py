"""Learning a readout's head from labelled prompts."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from django.conf import settings
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from cdp.local import tasks
from cdp.local.batching import run_all
from cdp.local.opening import open_downloaded
from cdp.local.prompts import Prompt
from cdp.local.readouts import Head

# scikit-learn's C. There are more weights than examples, so they are held in firmly.
FREEDOM = 0.0003
# The model's own leaning to Yes carries over to unfamiliar items best, so its weight is hardly held in.
LEANING_SCALE = 100


def states_of(prompts: Sequence[Prompt], depth: int) -> np.ndarray:
    return np.array(run_all(tasks.read_state(prompt, depth) for prompt in prompts), np.float32)


def learn_head(states: np.ndarray, answers: Sequence[bool], depth: int, freedom: float = FREEDOM) -> Head:
    """A logistic regression, whose margin is the log odds of Yes."""
    return Head(tasks.open_network().fingerprint, depth, *_regress(states, np.array(answers), freedom))


def margins_on_unseen_items(
    states: np.ndarray, answers: Sequence[bool], items: Sequence[int], freedom: float = FREEDOM
) -> np.ndarray:
    """Each example's margin from a head that saw nothing of its item."""
    margins = np.zeros(len(states))
    for seen, unseen in GroupKFold(5).split(states, groups=items):
        weights, bias = _regress(states[seen], np.array(answers)[seen], freedom)
        margins[unseen] = states[unseen] @ weights + bias
    return margins


def _regress(states: np.ndarray, answers: np.ndarray, freedom: float) -> tuple[np.ndarray, float]:
    centre = states.mean(axis=0)
    spread = states.std(axis=0)
    leaning = leaning_to_yes(states, LEANING_SCALE)

    features = np.column_stack([(states - centre) / spread, (states - centre) @ leaning])
    regression = LogisticRegression(C=freedom, class_weight="balanced", max_iter=1000).fit(features, answers)
    [learnt] = regression.coef_
    weights = learnt[:-1] / spread + learnt[-1] * leaning
    return weights.astype(np.float32), float(regression.intercept_[0] - weights @ centre)


def leaning_to_yes(states: np.ndarray, spread: float) -> np.ndarray:
    """Weights that read the model's own leaning to Yes, with this standard deviation over these states."""
    # The last token's state comes last.
    weights = np.pad(towards_yes(), (states.shape[1] - len(towards_yes()), 0))
    return weights * (spread / (states @ weights).std())


@cache
def towards_yes() -> np.ndarray:
    """The direction in which a state raises the logit of Yes over that of No."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder = open_downloaded(settings.LOCAL_MODEL, lambda folder, local_files_only: folder)
    model = AutoModelForCausalLM.from_pretrained(folder)
    yes, no = model.lm_head.weight[AutoTokenizer.from_pretrained(folder).convert_tokens_to_ids(["Yes", "No"])]
    return ((yes.float() - no.float()) * model.model.norm.weight).detach().numpy()
