"""Real processes that end with the test."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

BIN = Path(sys.executable).parent
PATIENCE = 600  # seconds


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Processes:
    """Their output goes to the test's own, which pytest shows if it fails."""

    def __init__(self, folder):
        self.folder, self.started, self.servers = folder, [], []

    def start(self, *command, cwd=None, **options):
        arguments = [str(part) for part in command]
        self.started.append(
            subprocess.Popen(arguments, cwd=cwd or self.folder, start_new_session=True, **options)
        )
        return self.started[-1]

    def run(self, *command, **options):
        """The exit status."""
        return self.start(*command, **options).wait(PATIENCE)

    def serve(self, *command, **options):
        self.servers.append(self.start(*command, **options))

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert all(server.poll() is None for server in self.servers), "A server has stopped."
            assert time.monotonic() < deadline, "It did not happen in time."
            time.sleep(0.5)
        return found

    def stop(self):
        for process in reversed(self.started):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
