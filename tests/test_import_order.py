"""import-linter checks only the packages that it is told of."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
LINTER = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
NOT_THE_PRODUCT = {"tests", "benchmarks", "scripts"}


def packages_in(folder):
    return {path.parent.name for path in folder.glob("*/__init__.py")}


def test_every_package_has_a_place_in_the_import_order():
    apps = packages_in(ROOT) - NOT_THE_PRODUCT
    assert apps == set(LINTER["root_packages"])

    placed = set(re.findall(r"[\w.]+", " ".join(LINTER["contracts"][0]["layers"])))
    packages = (apps - {"cdp"}) | {f"cdp.{name}" for name in packages_in(ROOT / "cdp")}
    assert packages - placed == set()
