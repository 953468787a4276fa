"""schemathesis makes requests from our own OpenAPI document, and checks the replies against it.

For a longer search, set FUZZ_EXAMPLES (for each route) and FUZZ_SEED.
"""

import os
import subprocess
import sys
from pathlib import Path

from cdp.accounts.tokens import make_token
from tests.api.routes import stock
from tests.factories import make_item

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# These get an item of their own, or the other routes would soon find nothing but refusals.
SPOILERS = ["archive_item", "edit_item", "add_version", "erase_conversation"]


def as_toml(ids):
    return "{" + ", ".join(f'"path.{name}" = {value}' for name, value in ids.items()) + "}"


def test_no_request_is_a_server_error_and_every_reply_is_as_described(
    worker, live_server, workspace, owner, model, ids, tmp_path
):
    lines = [f"parameters = {as_toml(ids)}"]
    for name in SPOILERS:
        spare = stock(make_item(workspace, title=name), model, owner)
        lines += ["[[operations]]", f'include-operation-id = "{name}"', f"parameters = {as_toml(spare)}"]
    (tmp_path / "schemathesis.toml").write_text("\n".join(lines))

    is_long = "FUZZ_EXAMPLES" in os.environ
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{live_server.url}/api/v1/openapi.json"),
        f"--header=Authorization: Bearer {make_token(name='Fuzzing', by=owner)}",
        f"--checks={CHECKS}",
        f"--phases={'coverage,fuzzing,stateful' if is_long else 'fuzzing'}",
        f"--max-examples={os.environ.get('FUZZ_EXAMPLES', 12)}",
        f"--seed={os.environ.get('FUZZ_SEED', 1)}",
        *("--generation-database=none", "--suppress-health-check=all", "--request-timeout=120", "--no-color"),
    ]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env={"PYTHONUTF8": "1"})

    print(ran.stdout, ran.stderr)
    assert ran.returncode == 0
