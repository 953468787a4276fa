"""The catalogue is whole and compiled. None of this needs the gettext tools."""

import ast
import gettext
import re
import tomllib
from collections import Counter

import pytest
from django.conf import settings
from django.utils.translation import templatize

ROOT = settings.PACKAGE_DIR.parent
FOLDER = settings.PACKAGE_DIR / "locale" / "es" / "LC_MESSAGES"
ADVICE = "Run `make translations`, write the Spanish in django.po, and run it again."
_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""


@pytest.fixture(scope="module")
def compiled():
    """Each English text's Spanish. A text with a plural has an entry for each form."""
    with (FOLDER / "django.mo").open("rb") as file:
        return {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}


def marked_in_python(source):
    for node in ast.walk(ast.parse(source)):
        name = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if re.fullmatch(r"_|(translation\.)?n?gettext(_lazy|_noop)?", name):
            assert not isinstance(node.args[0], ast.JoinedStr), "An f-string cannot be translated."
            if isinstance(node.args[0], ast.Constant):
                yield node.args[0].value


def marked_in_template(source):
    return map(ast.literal_eval, re.findall(rf"gettext\(u?({_STRING})", templatize(source)))


def marked_texts():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    for folder in wheel["only-include"]:
        for path in (ROOT / folder).rglob("*.py"):
            if "gettext" in (source := path.read_text("utf-8")):
                yield from marked_in_python(source)
    for path in (ROOT / "templates").rglob("*.html"):
        yield from marked_in_template(path.read_text("utf-8"))


def english_of(key):
    return key if isinstance(key, str) else key[0]


def test_every_marked_text_is_translated(compiled):
    marked = set(marked_texts())
    assert {"Send", "Your answer"} < marked
    assert marked - set(map(english_of, compiled)) == set(), ADVICE


def test_the_compiled_catalogue_is_the_written_one(compiled):
    written = {}
    for entry in (FOLDER / "django.po").read_text("utf-8").strip().split("\n\n")[1:]:
        found = re.findall(rf"^(msg\S+) ((?:{_STRING}\s*)+)", entry, re.MULTILINE)
        parts = {name: ast.literal_eval(f"({text})") for name, text in found}
        if "msgid_plural" in parts:
            written |= {(parts["msgid"], form): parts[f"msgstr[{form}]"] for form in (0, 1)}
        else:
            written[parts["msgid"]] = parts["msgstr"]
    assert written == compiled, ADVICE


def test_each_translation_keeps_its_blanks(compiled):
    for key, spanish in compiled.items():
        if isinstance(key, str):
            assert set(re.findall(r"%\(\w+\)", spanish)) == set(re.findall(r"%\(\w+\)", key)), key


def test_no_translation_was_carried_over_from_a_similar_text(compiled):
    """The gettext tools offer the nearest text's Spanish for a new one, and it is easily left there."""
    assert [spanish for spanish, times in Counter(compiled.values()).items() if times > 1] == []


def test_no_students_template_has_unmarked_words():
    templates = {
        path.relative_to(ROOT / "templates").as_posix(): path.read_text("utf-8")
        for path in (ROOT / "templates").rglob("*.html")
    }
    waiting = [name for name, source in templates.items() if "proctor/student_base.html" in source]
    seen = set()
    while waiting:
        name = waiting.pop()
        seen.add(name)
        waiting += set(re.findall(r'{% include "([^"#]+)', templates[name])) - seen
        unmarked = re.sub(r"{% (blocktranslate|comment).*?{% end\1 %}", "", templates[name], flags=re.DOTALL)
        unmarked = re.sub(r"{% block width %}[^{]*|{%.*?%}|{{.*?}}|{#.*?#}", "", unmarked, flags=re.DOTALL)
        labels = re.findall(r'\b(?:aria-label|placeholder|title|alt|data-confirm)="([^"]*)"', unmarked)
        words = " ".join([re.sub(r"<[^>]*>|&\w+;|ProctorBot", "", unmarked), *labels])
        assert re.findall(r"[A-Za-z]{2,}", words) == [], name
    assert "proctor/chat.html" in seen
