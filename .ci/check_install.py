"""Run by the Python of a clean install, away from the source: do the command and the dashboard work there?"""

import os
import subprocess
import sys
import urllib.request
from pathlib import Path

from streamlit.testing.v1 import AppTest

import dashboard
from dashboard.server.start import streamlit_options
from sample_data import SAMPLES

package, command = Path(dashboard.__file__).parent, Path(sys.executable).with_name("bayescape")
assert package.is_relative_to(sys.prefix), f"{package} is not the installed copy"
assert all(sample.path.exists() for sample in SAMPLES.values())
assert "theme.light.primaryColor" in streamlit_options()

os.environ["NUMBA_CACHE_DIR"] = "own_kernels"
subprocess.run([command, "learn", SAMPLES["landscape"].path, "--out", "run"], check=True)
subprocess.run([command, "report", "run"], check=True)
subprocess.run([command, "report", "run", "--language", "zh", "--out", "chinese.md"], check=True)
assert "贝叶斯网络" in Path("chinese.md").read_text(encoding="utf-8"), "The wheel did not bring its catalogue."
assert not Path("own_kernels").exists(), "The wheel did not bring all its kernels."

with subprocess.Popen([command, "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
    try:
        assert b"<html" in urllib.request.urlopen(server.stdout.readline().split()[-1], timeout=60).read()
    finally:
        server.terminate()

first_page = AppTest.from_file(package / "app.py", default_timeout=120).run()
assert not first_page.exception
assert len(first_page.button) >= len(SAMPLES)
print("The install works.")
