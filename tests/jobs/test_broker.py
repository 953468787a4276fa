import socket
import subprocess

from tests.processes import CDP, environment


def test_a_silent_redis_does_not_hold_up_whoever_sends_a_message(tmp_path):
    command = [CDP, "shell", "-c", "from cdp.jobs import control; control.send(control.WORK_ON_JOB, 1)"]
    with socket.create_server(("127.0.0.1", 0)) as silent:
        redis = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        variables = environment(CDP_DATA_DIR=tmp_path, REDIS_URL=redis)
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 and "The broker is unreachable" in done.stderr
