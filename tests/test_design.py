"""Rules about the shape of the code. import-linter checks the order of the packages."""

import ast
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
PRODUCT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["mypy"]["packages"]
MOST_MODULES = 16
NAMED_BY_DJANGO = {"Command", "Meta", "Migration"}


def modules(*packages):
    return [path.relative_to(ROOT) for package in packages for path in (ROOT / package).rglob("*.py")]


def nodes(module):
    return ast.walk(ast.parse((ROOT / module).read_bytes()))


def imported_packages(module):
    for node in nodes(module):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def test_no_folder_holds_more_than_16_modules():
    sizes = Counter(
        str(module.parent)
        for module in modules(*PRODUCT, "benchmarks", "tests")
        if module.name != "__init__.py" and module.parent.name != "migrations"
    )
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}


def test_no_two_classes_of_the_product_share_a_name():
    places = defaultdict(list)
    for module in modules(*PRODUCT):
        for node in nodes(module):
            if isinstance(node, ast.ClassDef) and node.name not in NAMED_BY_DJANGO:
                places[node.name].append(str(module))

    assert {name: found for name, found in places.items() if len(found) > 1} == {}


def test_no_test_imports_the_benchmarks():
    assert [module for module in modules("tests") if "benchmarks" in imported_packages(module)] == []
