import subprocess
import sys

from tests.samples import ROOT


def test_streamlit_reads_loopback_and_no_statistics_from_our_settings():
    script = (
        "import streamlit as st;"
        "print(st.get_option('server.address'), st.get_option('browser.gatherUsageStats'))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["127.0.0.1", "False"]
