"""A data migration runs on an old schema, however much the product has changed since."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
MIGRATIONS = [*ROOT.glob("*/migrations/0*.py"), *ROOT.glob("cdp/*/migrations/0*.py")]


def product_imports(path):
    nodes = ast.walk(ast.parse(path.read_text()))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    return {module for module in modules if (ROOT / module.split(".")[0]).is_dir()}


def test_the_rules_that_migrations_borrow_cannot_reach_todays_models():
    modules = sorted({module for path in MIGRATIONS for module in product_imports(path)})
    assert "proctor.engine.distress" in modules

    # Django is not set up there, so importing any model fails.
    command = [sys.executable, "-c", f"import {', '.join(modules)}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
