"""What an adviser replies."""

from pydantic import BaseModel, field_validator

from criteria.models import MAX_CRITERION_CHARACTERS, MOST_CRITERIA


class Pattern(BaseModel):
    summary: str
    ids: list[int]


class Advice(BaseModel):
    patterns: list[Pattern]
    criteria: list[str]
    guidance: str

    @field_validator("criteria")
    @classmethod
    def _within_limits(cls, criteria: list[str]) -> list[str]:
        criteria = [text.strip() for text in criteria if text.strip()]
        if not 1 <= len(criteria) <= MOST_CRITERIA or max(map(len, criteria)) > MAX_CRITERION_CHARACTERS:
            raise ValueError("There must be one to seven criteria, none of them overlong.")
        return criteria
