"""Searching stored text, with the same results on SQLite and PostgreSQL."""

import re
import unicodedata
from typing import Any

from django.db.models import F, Func, Q, TextField
from django.db.models.lookups import Regex


def contains(text: str, *fields: str | Func) -> Q:
    """Matches the rows that have the text in any of these fields, whatever its case.

    `icontains` knows only ASCII letters on SQLite, and on PostgreSQL depends on the database's locale.
    """
    pattern = "".join(map(_in_any_case, unicodedata.normalize("NFC", text)))
    columns = [F(field) if isinstance(field, str) else field for field in fields]
    return Q(*(Regex(column, pattern) for column in columns), _connector=Q.OR)


def _in_any_case(character: str) -> str:
    cases = {character, character.lower(), character.upper()}
    # An accent may be stored as part of its letter, or after it.
    spellings = cases | {unicodedata.normalize("NFD", case) for case in cases}
    return f"(?:{'|'.join(map(re.escape, sorted(spellings)))})"


class JsonText(Func):
    """The strings in a JSON list of lists, one a line, without JSON's own brackets, quotes and escapes."""

    output_field = TextField()
    template = "(SELECT string_agg(s #>> '{}', chr(10)) FROM jsonb_path_query(%(expressions)s, '$[*][*]') s)"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "(SELECT group_concat(atom, char(10)) FROM json_tree(%(expressions)s))"
        return self.as_sql(compiler, connection, template=template, **context)
