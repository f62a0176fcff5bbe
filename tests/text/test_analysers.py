import os
import subprocess
import sys

IN_A_THREAD = """
import os, signal, threading, time
from han_viz.text.analysers import okt
thread = threading.Thread(target=lambda: print(len(okt().pos("영화가 좋다"))))
thread.start()
thread.join()
try:
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(30)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_okt_needs_no_system_java_and_leaves_python_in_charge(tmp_path):
    environment = os.environ | {"PATH": str(tmp_path), "JAVA_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", IN_A_THREAD],
        env=environment,
        capture_output=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, [b"3", b"interrupted"], b"")
