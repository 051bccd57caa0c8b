"""Mount and network namespaces of a test's own."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest


def require_namespaces(trial="ip link set lo up && mount -t tmpfs none /tmp"):
    if subprocess.run(["unshare", "-rnm", "sh", "-c", trial], capture_output=True).returncode:
        pytest.skip(f"needs user namespaces in which this works: {trial}")


@contextmanager
def namespace(*flags):
    """Gives the id of a process that holds new namespaces open."""
    command = ["unshare", *flags, "sh", "-c", "echo ready && exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield holder.pid


def start_in_a_network_of_its_own(function, *arguments, **options):
    """Starts a module's function with only a loopback to talk on, as default DDS and default ports need."""
    script = 'ip link set lo up && mount -t tmpfs none /dev/shm && exec "$0" -c "$1"'
    call = f"import runpy; runpy.run_path({function.__code__.co_filename!r})[{function.__name__!r}](*{arguments!r})"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = ["unshare", "-rnm", "sh", "-c", script, sys.executable, call]
    return subprocess.Popen(command, env=environment, text=True, **options)


def in_a_network_of_its_own(function):
    """The same for a test, which waits for it and fails with it."""
    with start_in_a_network_of_its_own(function, stderr=subprocess.PIPE) as process:
        try:
            _, errors = process.communicate(timeout=400)
        finally:
            process.kill()
    assert process.returncode == 0, errors
