import socket
import subprocess

import pytest

from tests.processes import CDP, environment
from tests.services import free_port

pytestmark = pytest.mark.slow


def test_a_silent_redis_does_not_hold_up_whoever_sends_a_message(tmp_path):
    command = [CDP, "shell", "-c", "from cdp.jobs import control; control.send(control.WORK_ON_JOB, 1)"]
    with socket.create_server(("127.0.0.1", 0)) as silent:
        redis = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        variables = environment(CDP_DATA_DIR=tmp_path, REDIS_URL=redis)
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 and "The broker is unreachable" in done.stderr


def test_a_redis_that_is_down_is_tried_once_and_then_left_alone(tmp_path):
    script = """
from unittest.mock import patch
from redis.connection import Connection
from cdp.jobs import control

with patch.object(Connection, "_connect", side_effect=ConnectionRefusedError) as connect:
    for _ in range(3):
        control.send(control.WORK_ON_JOB, 1)
print(connect.call_count)
"""
    variables = environment(CDP_DATA_DIR=tmp_path, REDIS_URL=f"redis://127.0.0.1:{free_port()}/0")
    done = subprocess.run(
        [CDP, "shell", "--no-imports", "-c", script], env=variables, capture_output=True, text=True
    )
    assert done.stdout == "1\n" and done.stderr.count("The broker is unreachable") == 1
