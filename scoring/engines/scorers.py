"""The engines that can score, their one interface, and the set-up that runs and conversations freeze."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

from django.db.models import Avg, QuerySet, TextField
from django.db.models.functions import Cast, Length
from django.utils.module_loading import import_string

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice, from_pins, require_language
from cdp.refusal import Refusal
from criteria.models import Version
from criteria.rubric import Rubric
from criteria.versions import current_version, rubric_of
from datasets.content import Content, digest
from items.models import Item
from scoring.engines.local_model.reading import FIXED_WORDING
from scoring.engines.verdicts import Scored

if TYPE_CHECKING:
    from scoring.models import Run, StoredSetup

LOCAL_MODEL_ENGINE = "local_model"
# To add a scorer, subclass Scorer or LocalScorer in a new file and name it here. Runs and links store the
# name, so it must never change.
ENGINES = {
    "models": "scoring.engines.llm_scorer.ModelScorer",
    "builtin": "scoring.engines.builtin.engine.BuiltinScorer",
    LOCAL_MODEL_ENGINE: "scoring.engines.local_model.engine.LocalModelScorer",
}

# Keys were stored before engines had names, so these two hash as they did then.
_UNNAMED_IN_KEYS = ("models", "builtin")
# Stored keys hash these fields of a rubric, in this order.
_KEYED_FIELDS = ("problem", "answer", "criteria", "guidance", "figure_description")
# The share of responses that each member is asked about. A panel's third is asked where the others differ.
_SHARES = (1, 1, 0.15)
_LENGTH_SAMPLE = 200
TEXT_LENGTH = Length("initial_answer") + Length("explanation") + Length(Cast("follow_ups", TextField()))


class Scorer(ABC):
    """Scores responses by one set-up. Each subclass is an engine, and other code asks it what it is like."""

    # It is a LocalScorer: it works on this processor over a whole set, costs nothing and reuses no verdict.
    is_local: ClassVar[bool]
    # Other labels make it another scorer, so its verdicts do not outlast them.
    learns_from_labels: ClassVar[bool]
    # It also says what it would decide from the criteria alone.
    gives_criteria_alone: ClassVar[bool]
    # It may give another verdict when it is asked again.
    has_chance: ClassVar[bool]

    # Lets a template read the properties above from the class.
    do_not_call_in_templates = True

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @classmethod
    @abstractmethod
    def is_chosen_by(cls, choice: ModelChoice) -> bool:
        """Whether this entry in a list of scorers stands for this engine."""

    @classmethod
    @abstractmethod
    def choices_for(cls, members: Sequence[ModelChoice]) -> list[ModelChoice]:
        """What to choose in order to score with this engine and these language models again."""

    @classmethod
    @abstractmethod
    def prompt_and_settings(cls, rubric: Rubric) -> tuple[str, dict[str, Any]]:
        """What a new set-up freezes. Whatever else can alter a verdict belongs in the settings."""

    @classmethod
    @abstractmethod
    def name_in_sentence(cls, model_names: Sequence[str]) -> str:
        """Finishes "scored by ..."."""

    @classmethod
    @abstractmethod
    def name_in_table(cls, model_names: Sequence[str]) -> str: ...

    @classmethod
    def for_new_responses(cls, setup: Setup, tested_in: Run | None) -> Scorer:
        """A scorer that is ready for `score`. One that learns takes the labels of the run that tested it."""
        return cls(setup)

    @abstractmethod
    async def score(self, caller: Caller, content: Content) -> Scored:
        """Scores one response. It runs on the model client's loop, so it must not touch the database."""


def engine_named(name: str) -> type[Scorer]:
    return import_string(ENGINES[name])


def all_engines() -> Iterator[type[Scorer]]:
    return map(engine_named, ENGINES)


def name_of_engine_for(choices: Sequence[ModelChoice]) -> str:
    """The engine that one choice, or a panel of three, stands for."""
    if len(choices) > 1:
        return "models"
    return next(name for name in ENGINES if engine_named(name).is_chosen_by(choices[0]))


def require_one_or_a_panel(choices: Sequence[ModelChoice]) -> None:
    language_models = {choice.key for choice in choices if choice.is_language_model}
    if len(choices) != 1 and not len(choices) == len(language_models) == 3:
        raise Refusal("A panel needs three different language models.", "not_a_panel")


@dataclass(frozen=True)
class Setup:
    """Everything that decides a verdict, apart from the response itself."""

    version: Version
    rubric: Rubric
    engine_name: str
    # The language models that the engine calls.
    members: tuple[ModelChoice, ...]
    prompt: str
    settings: dict[str, Any]
    # A run's checks and looks keep its key, whatever has since become of its connection's address.
    frozen_key: str = ""

    @classmethod
    def of(cls, version: Version, rubric: Rubric, choices: Sequence[ModelChoice]) -> Setup:
        """A new set-up for this wording, with one scorer or a panel."""
        require_one_or_a_panel(choices)
        require_language(rubric.language, choices)
        engine_name = name_of_engine_for(choices)
        members = tuple(choice for choice in choices if choice.is_language_model)
        prompt, settings = engine_named(engine_name).prompt_and_settings(rubric)
        return cls(version, rubric, engine_name, members, prompt, settings)

    @classmethod
    def current(cls, item: Item, choices: Sequence[ModelChoice]) -> Setup:
        """The item's present wording, with this scorer."""
        version = current_version(item)
        if version is None:
            raise Refusal("Write the criteria first.", "no_criteria")
        return cls.of(version, rubric_of(item, version), choices)

    @classmethod
    def frozen_in(cls, run: Run) -> Setup:
        """The set-up that a run used. Refuses if its models can no longer be reached."""
        return cls.stored_in(run, _members_of(run), run.setup_key)

    @classmethod
    def stored_in(cls, row: StoredSetup, members: Sequence[ModelChoice], key: str = "") -> Setup:
        """Reads back what `as_stored` gave."""
        return cls(row.version, row.rubric, row.engine_name, tuple(members), row.prompt, row.settings, key)

    def as_stored(self) -> dict[str, Any]:
        """The fields of a run or a bot that freeze it. Each pins the members in its own way."""
        return {
            "version": self.version,
            "frozen_rubric": asdict(self.rubric),
            "engine_name": self.engine_name,
            "prompt": self.prompt,
            "settings": self.settings,
        }

    @property
    def engine(self) -> type[Scorer]:
        return engine_named(self.engine_name)

    @property
    def choices(self) -> list[ModelChoice]:
        return self.engine.choices_for(self.members)

    def scorer(self, tested_in: Run | None) -> Scorer:
        """A scorer that treats a new response exactly as a run would."""
        return self.engine.for_new_responses(self, tested_in)

    @property
    def key(self) -> str:
        """Equal for two set-ups that would ask the same scorer the same question about a response."""
        if self.frozen_key:
            return self.frozen_key

        wording = [getattr(self.rubric, name) for name in _KEYED_FIELDS]
        models = [_identity(member) for member in self.members]
        parts = [wording, models, self.prompt, sorted(self.settings.items()), *_later_fields(self.rubric)]
        if self.engine_name not in _UNNAMED_IN_KEYS:
            parts.append(self.engine_name)
        return digest(parts)

    @property
    def model_names(self) -> list[str]:
        return [member.name for member in self.members]

    def calls_for(self, responses: int) -> list[int]:
        """How many calls each member can expect."""
        return [round(responses * share) for share in _SHARES[: len(self.members)]]


def choices_of(run: Run) -> list[ModelChoice]:
    """What to choose in order to use a run's scorer again. Refuses if it can no longer be reached."""
    return run.engine.choices_for(_members_of(run))


def typical_length(texts: QuerySet) -> int:
    """The mean characters in a sample of these responses or results."""
    return int(texts.order_by()[:_LENGTH_SAMPLE].aggregate(typical=Avg(TEXT_LENGTH, default=0))["typical"])


def _identity(member: ModelChoice) -> list[Any]:
    """What a set-up's key holds of one language model. The local one has its own wording, even in a panel."""
    if member.connection is None:
        return [member.pin, FIXED_WORDING]
    return [member.connection.provider, member.connection.addresses[0], member.model]


def _members_of(run: Run) -> list[ModelChoice]:
    if run.model_names and not run.job.pins:
        raise Refusal("That run was imported. Test the criteria again first.", "imported")
    return from_pins(run.job.pins)


def _later_fields(rubric: Rubric) -> list[tuple[str, Any]]:
    """Any other field of a rubric, by name. One left at its default is left out, so stored keys hold."""
    return sorted(
        (field.name, getattr(rubric, field.name))
        for field in fields(rubric)
        if field.name not in _KEYED_FIELDS and getattr(rubric, field.name) != field.default
    )
