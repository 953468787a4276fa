"""The item bundle's JSON, as docs/file-formats.md describes it.

Any change but an added optional key needs a new `version`.
"""

from typing import Annotated, Any, Literal, Self, TypeVar
from uuid import UUID, uuid4

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    FailFast,
    Field,
    NonNegativeInt,
    StringConstraints,
    create_model,
    model_validator,
)

from cdp.connections.choices import LOCAL
from cdp.text.languages import ENGLISH, Language
from criteria.models import MAX_CRITERION_CHARACTERS, MOST_CRITERIA
from datasets.content import MAX_RESPONSE_CHARACTERS, Content, FollowUp
from datasets.models import Origin
from items.asking import ANSWER_FIRST, AsksFor
from items.models import MAX_ID_CHARACTERS, MAX_TAG_CHARACTERS, MOST_TAGS, text_fields
from scoring.engines.scorers import ENGINES, engine_named
from scoring.engines.verdicts import Flag

MOST_RESPONSES = 500_000
MOST_VERSIONS = 10_000
MOST_RUNS = 10_000
MOST_COMMENTS = 10_000
LONGEST_TEXT = 200_000


def text(longest: int) -> Any:
    """The type of a string up to this long. NULs, which PostgreSQL refuses, are dropped."""
    return Annotated[
        str, StringConstraints(max_length=longest), AfterValidator(lambda it: it.replace("\0", ""))
    ]


Text: Any = text(LONGEST_TEXT)
Name: Any = text(100)
Title: Any = text(200)
Criterion: Any = text(MAX_CRITERION_CHARACTERS)
OwnId: Any = text(MAX_ID_CHARACTERS)
CriterionId = Annotated[int, Field(ge=1, le=MOST_VERSIONS * MOST_CRITERIA)]
CriterionKey = Annotated[str, StringConstraints(pattern=r"^[1-9][0-9]{0,4}$")]
TagName: Any = text(MAX_TAG_CHARACTERS)
Label = Literal["", "correct", "partial", "incorrect"]
Share = Annotated[float, Field(gt=0, lt=1)]


Member = TypeVar("Member")
# Pydantic would otherwise describe every faulty member, which takes far more memory than the file.
Many = Annotated[list[Member], FailFast()]
ByName = Annotated[dict[Name, Member], FailFast()]


class Part(BaseModel):
    model_config = ConfigDict(from_attributes=True, ser_json_bytes="base64", val_json_bytes="base64")


_item_fields: dict[str, Any] = {
    field.name: (text(field.max_length or LONGEST_TEXT), "" if field.blank else ...)
    for field in text_fields()
}
_ItemText: Any = create_model("ItemText", __base__=Part, **_item_fields)


class ItemPart(_ItemText):
    picture: bytes | None = None
    language: Language = ENGLISH
    asks_for: AsksFor = ANSWER_FIRST
    external_id: OwnId = ""


class VersionPart(Part):
    criteria: Annotated[Many[Criterion], Field(min_length=1, max_length=MOST_CRITERIA)]
    # Earlier bundles lack them, and their criteria are matched by their words.
    criterion_ids: Many[CriterionId] = []
    guidance: Text = ""
    note: Title = ""
    author_name: Name = ""
    created_at: AwareDatetime

    @model_validator(mode="after")
    def _has_an_id_for_each(self) -> Self:
        ids = self.criterion_ids
        if ids and not len(ids) == len(set(ids)) == len(self.criteria):
            raise ValueError("each criterion needs an id of its own")
        return self


class CommentPart(Part):
    text: Text
    author_name: Name = ""
    created_at: AwareDatetime


class ContentPart(Part):
    initial_answer: Text = ""
    explanation: Text = ""
    follow_ups: Many[tuple[Text, Text]] = []

    @property
    def content(self) -> Content:
        return Content(self.initial_answer, self.explanation, tuple(map(FollowUp._make, self.follow_ups)))

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        # A real conversation of eight full turns is longer than anything that can be typed or imported.
        if self.content.length > 2 * MAX_RESPONSE_CHARACTERS:
            raise ValueError("a response is too long")
        return self


class ResponsePart(ContentPart):
    label: Label = ""
    intended_label: Label = ""
    origin: Origin
    drafted_by: Title = ""
    labeller_name: Name = ""
    labelled_under_version: int | None = None
    exposed: bool = False
    edited_here: bool = False
    archived_at: AwareDatetime | None = None
    # A copy shares it with its original, so that erasing one in a workspace erases both.
    lineage: UUID = Field(default_factory=uuid4)

    external_id: OwnId = ""
    erased_id_key: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{0,32}$")] = ""
    label_credit: Title = ""
    rater_labels: ByName[Literal["correct", "partial", "incorrect"]] = {}
    criterion_labels: ByName[Annotated[dict[CriterionKey, bool], FailFast()]] = {}
    criteria_labelled_under_version: int | None = None
    groups: ByName[Name] = {}


class VerdictPart(Part):
    quote: Text
    reason: Text
    met: bool


class ResultPart(Part):
    # Its place in the bundle's responses. The text is given only if that response was edited since.
    response_index: NonNegativeInt
    earlier_text: ContentPart | None = None
    label: Label
    is_repeat: bool = False
    verdicts: Many[VerdictPart] = []
    flag: Flag | Literal[""] = ""
    by_criteria_alone: bool | None = None
    needed_third: bool = False
    error: Text = ""


class RunPart(Part):
    # The item as the run saw it.
    problem: Text
    answer: Text = ""
    figure_description: Text = ""
    language: Language = ENGLISH
    asks_for: AsksFor = ANSWER_FIRST

    purpose: Literal["working", "sealed"]
    version_number: int
    started_at: AwareDatetime
    # Earlier bundles lack it, and name no models for the built-in scorer.
    engine_name: Name = ""
    model_names: Many[Title]
    prompt: Text
    settings: Annotated[dict[Name, Title | float], FailFast()]
    target_values: tuple[Share, Share, Share]
    learned: bool = False
    results: Many[ResultPart]

    @model_validator(mode="after")
    def _has_known_scorer(self) -> Self:
        self.engine_name = self.engine_name or ("models" if self.model_names else "builtin")
        if self.engine_name not in ENGINES:
            raise ValueError("a run's scorer is from a newer CDP")
        engine = engine_named(self.engine_name)
        has_language_model = not engine.is_local or engine.is_chosen_by(LOCAL)
        if has_language_model != bool(self.model_names):
            raise ValueError("a run names a scorer that cannot be")
        return self


class Bundle(Part):
    format: Literal["cdp-item"]
    version: Literal[1]
    item: ItemPart
    versions: Annotated[Many[VersionPart], Field(max_length=MOST_VERSIONS)]
    responses: Annotated[Many[ResponsePart], Field(max_length=MOST_RESPONSES)]
    runs: Annotated[Many[RunPart], Field(max_length=MOST_RUNS)]
    tags: Annotated[Many[TagName], Field(max_length=MOST_TAGS)] = []
    comments: Annotated[Many[CommentPart], Field(max_length=MOST_COMMENTS)] = []

    @model_validator(mode="after")
    def _runs_fit(self) -> Self:
        for run in self.runs:
            if not 1 <= run.version_number <= len(self.versions) or len(run.model_names) not in (0, 1, 3):
                raise ValueError("a run names a version or a scorer that cannot be")
            lengths = (0, len(self.versions[run.version_number - 1].criteria))
            if any(
                each.response_index >= len(self.responses) or len(each.verdicts) not in lengths
                for each in run.results
            ):
                raise ValueError("a result does not fit the responses or the criteria")
        return self

    @model_validator(mode="after")
    def _columns_fit(self) -> Self:
        own_ids = [response.external_id for response in self.responses if response.external_id]
        if len(set(own_ids)) < len(own_ids):
            raise ValueError("two responses have the same own id")

        known = {str(each) for version in self.versions for each in version.criterion_ids}
        for response in self.responses:
            if not all(known.issuperset(ticks) for ticks in response.criterion_labels.values()):
                raise ValueError("a response has a label for a criterion that no version has")
        return self

    @property
    def scored_characters(self) -> int:
        lengths = [response.content.length for response in self.responses]
        return sum(lengths[result.response_index] for run in self.runs for result in run.results)
