import os
import signal
import subprocess
import sys

import pytest

from advisor.cli.termination import unwinding_on_termination
from tests.service.serving import TABLE, wait_for

pytestmark = pytest.mark.skipif(os.name != "posix", reason="signals")


@pytest.mark.parametrize(("name", "file"), [("SIGTERM", "/dev/stdin"), ("SIGHUP", "-")])
def test_signal_leaves_no_copy_of_a_piped_table(tmp_path, name, file):
    command = [sys.executable, "-m", "advisor.cli", "advise", file]
    number, environment = getattr(signal, name), os.environ | {"TMPDIR": str(tmp_path)}
    earlier = signal.signal(number, signal.SIG_DFL)  # the tests may run under nohup
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        signal.signal(number, earlier)
        process.stdin.write(TABLE * (2**21 // len(TABLE)))
        process.stdin.flush()
        wait_for(lambda: any(path.stat().st_size for path in tmp_path.glob("*/*")))
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read()) == (-signal.SIGTERM, b"")
    assert list(tmp_path.iterdir()) == []


def test_ignored_hang_up_stays_ignored_and_handlers_are_put_back():
    earlier, on_term = signal.signal(signal.SIGHUP, signal.SIG_IGN), signal.getsignal(signal.SIGTERM)
    try:
        with unwinding_on_termination():
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        assert signal.getsignal(signal.SIGTERM) == on_term
    finally:
        signal.signal(signal.SIGHUP, earlier)
