import re
from pathlib import Path

import pytest

import gridlab

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def block_with(words):
    return next(block for block in re.findall(r"```\w*\n(.*?)```", README, re.DOTALL) if words in block)


def test_its_level_can_be_won(tmp_path):
    (tmp_path / "pond.txt").write_text(block_with("Thin ice"))
    assert gridlab.solve(tmp_path / "pond.txt").shortest_path == 6


def test_its_agent_walks_the_edge_of_the_cliff(tmp_path):
    (tmp_path / "my_agent.py").write_text(block_with("def learn"))
    assert gridlab.train("cliff", agent=tmp_path / "my_agent.py").expected_return == pytest.approx(-13)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in README
