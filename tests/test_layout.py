"""The rules of the layout that import-linter cannot check by itself."""

import re
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
LINTER = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
NOT_THE_PRODUCT = {"tests", "benchmarks", "scripts"}
MOST_MODULES = 16


def packages_in(folder):
    return {path.parent.name for path in folder.glob("*/__init__.py")}


def test_every_package_has_a_place_in_the_import_order():
    apps = packages_in(ROOT) - NOT_THE_PRODUCT
    assert apps == set(LINTER["root_packages"])

    placed = set(re.findall(r"[\w.]+", " ".join(LINTER["contracts"][0]["layers"])))
    packages = (apps - {"cdp"}) | {f"cdp.{name}" for name in packages_in(ROOT / "cdp")}
    assert packages - placed == set()


def test_no_folder_of_the_product_holds_too_many_modules():
    modules = [path for app in LINTER["root_packages"] for path in (ROOT / app).rglob("*.py")]
    counts = Counter(path.parent for path in modules if path.name != "__init__.py")
    crowded = [folder for folder, count in counts.items() if count > MOST_MODULES]
    assert [folder for folder in crowded if folder.name != "migrations"] == []
