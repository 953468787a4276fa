"""Asking whether new wording is an earlier criterion, where that decides what becomes of its labels."""

from criteria.identity import plain
from criteria.models import Version
from criteria.versions import criterion_history

NEW_IDEA = "new"


class Rewording:
    """An edit of the current version. `texts` has what each box holds, by the box's name, in order."""

    def __init__(self, current: Version, texts: dict[str, str]) -> None:
        history = criterion_history(current.item)
        self.guesses = dict(zip(texts, history.guess(list(texts.values())), strict=True))

        known = {name for name, text in texts.items() if plain(text) in history.by_wording}
        kept = {self.guesses[name] for name in known}
        gone = {each: text for each, text in history.latest.items() if each not in kept}
        unknown = [name for name in texts if name not in known]

        labelled = _labelled_ids(current) if gone and unknown else set()
        # The criteria whose words are gone and whose labels could follow, and the boxes that may hold them.
        self.at_stake = {each: text for each, text in gone.items() if each in labelled}
        self.in_doubt = unknown if self.at_stake else []

    def suggestion(self, name: str) -> str:
        return str(self.guesses[name]) if self.guesses[name] in self.at_stake else NEW_IDEA

    def ids(self, answers: dict[str, str]) -> list[int | None]:
        """Each box's criterion id, given an id or NEW_IDEA for each box in doubt."""
        ids = dict(self.guesses)
        for name, answer in answers.items():
            if answer != NEW_IDEA:
                ids[name] = int(answer)
            elif ids[name] in self.at_stake:
                ids[name] = None
        return list(ids.values())


def _labelled_ids(version: Version) -> set[int]:
    responses = version.item.responses(manager="with_sealed").exclude(criterion_labels={})
    patterns = responses.values_list("criterion_labels", flat=True).distinct()
    return {int(key) for by_rater in patterns for ticks in by_rater.values() for key in ticks}
