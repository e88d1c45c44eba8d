"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from dashboard.cli import COMMANDS, main
from engine import Settings
from engine.stability import bootstrap

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Python blocks, and each command that works on the samples or on what an earlier one made of them."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        if language == "python":
            yield block
            continue
        for line in block.replace("\\\n", "").splitlines():
            words = shlex.split(line, comments=True) if line.startswith("bayescape ") else []
            if len(words) > 2 and words[1] not in ("serve", "view") and Path(words[2]).exists():
                yield words[1:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_the_links_hold(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bootstrap, "REPLICATES", 10)
    namespace = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example, namespace)
        else:
            result = CliRunner().invoke(main, example, catch_exceptions=False)
            assert result.exit_code == 0, f"{example}: {result.output}"
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_setting_command_and_page_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual] == []
    assert [name for name in COMMANDS if name != "serve" and f"bayescape {name}" not in manual] == []
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text(encoding="utf-8")] == []
