import os
import signal
import subprocess
import sys

import pytest

# As under Streamlit, the JVM starts in a worker thread.
BUSY = """
import threading
from han_viz.text.analysers import okt
thread = threading.Thread(target=lambda: okt().pos("영화가 좋다"))
thread.start()
thread.join()
def work():
    print(len(okt().pos("영화가 좋다")), flush=True)
    while True:
        sorted(map(str, range(1000)))
try:
    work()
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize(
    ("sent", "status", "said"),
    [(signal.SIGINT, 0, b"interrupted\n"), (signal.SIGTERM, -signal.SIGTERM, b"")],
)
def test_okt_needs_no_system_java_and_leaves_signals_to_python(tmp_path, sent, status, said):
    environment = os.environ | {"PATH": str(tmp_path), "JAVA_HOME": str(tmp_path)}
    process = subprocess.Popen(
        [sys.executable, "-X", "utf8", "-c", BUSY],
        cwd=tmp_path,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        # A shell starts its background jobs with Ctrl-C ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        assert process.stdout.readline() == b"3\n"
        process.send_signal(sent)
        assert (process.communicate(timeout=60)[0], process.returncode) == (said, status)
    finally:
        process.kill()


# Before Python 3.13, only a raised limit lets the parser go deeper than a Java thread's stack.
NESTED = """
import sys
import han_viz
from han_viz.text.analysers import okt
okt()
sys.setrecursionlimit(20_000)
try:
    han_viz.Explanation.from_json("[" * 100_000)
except han_viz.HanVizError:
    print("refused")
"""


def test_okt_leaves_python_the_stack_to_refuse_a_deeply_nested_file():
    ended = subprocess.run([sys.executable, "-c", NESTED], capture_output=True, timeout=120)
    assert (ended.returncode, ended.stdout) == (0, b"refused\n")
