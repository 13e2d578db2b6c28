"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.main import get_command

import advisor
from advisor.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    frame = pd.read_csv("examples/breast_cancer.csv").rename(columns={"diagnosis": "y"}).iloc[::5, -4:]
    exec("\n".join(blocks(page, "python")), {"frame": frame})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_scripts_exist_with_their_options(page):
    commands = get_command(app).commands
    for line in "\n".join(blocks(page, "sh")).splitlines():
        match shlex.split(line.partition("||")[0].rstrip(" \\&"), comments=True):
            case ["advisor", name, *arguments]:
                known = {flag for parameter in commands[name].params for flag in parameter.opts}
                assert {word for word in arguments if word.startswith("--")} <= known, line
            case ["python", script, *_] if script.startswith("scripts/"):
                assert (ROOT / script).is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in advisor.__all__ if f"`{name}" not in reference] == []
