"""Learning a readout's head from labelled prompts."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from cdp.local.batching import run_all
from cdp.local.prompts import Prompt
from cdp.local.readouts import Head
from cdp.local.tasks import open_network, read_state

# scikit-learn's C. There are about as many weights as examples, so they are held in firmly.
FREEDOM = 0.003


def states_of(prompts: Sequence[Prompt], depth: int) -> np.ndarray:
    return np.array(run_all(read_state(prompt, depth) for prompt in prompts), np.float32)


def learn_head(states: np.ndarray, answers: Sequence[bool], depth: int, freedom: float = FREEDOM) -> Head:
    """A logistic regression, whose margin is the log odds of Yes."""
    scaler, regression = _learner(freedom).fit(states, answers)
    weights = regression.coef_[0] / scaler.scale_
    bias = regression.intercept_[0] - weights @ scaler.mean_
    return Head(open_network().fingerprint, depth, weights.astype(np.float32), float(bias))


def margins_on_unseen_items(
    states: np.ndarray, answers: Sequence[bool], items: Sequence[int], freedom: float = FREEDOM
) -> np.ndarray:
    """Each example's margin from a head that saw nothing of its item."""
    learner = _learner(freedom)
    return cross_val_predict(
        learner, states, answers, groups=items, cv=GroupKFold(5), method="decision_function"
    )


def _learner(freedom: float) -> Pipeline:
    regression = LogisticRegression(C=freedom, class_weight="balanced", max_iter=1000)
    return make_pipeline(StandardScaler(), regression)
