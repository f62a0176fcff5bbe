import subprocess
import sys

from tests.samples import ROOT


def test_streamlit_reads_loopback_no_statistics_and_long_sessions_from_our_settings():
    script = (
        "import streamlit as st;"
        "print(st.get_option('server.address'), st.get_option('browser.gatherUsageStats'),"
        "st.get_option('server.disconnectedSessionTTL') // 3600)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["127.0.0.1", "False", "12"]
