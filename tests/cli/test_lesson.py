import pytest
from PIL import Image

from gridlab.lab.lessons.catalog import TEACHING_ORDER
from gridlab.worlds.folders import user_folder

HEAD = 'title = "Mine"\nlook_for = "Anything."\nruns = 2\nlevel = "cliff"\n'


def test_the_list_has_the_shipped_lessons_and_the_users_own(gridlab):
    folder = user_folder("lessons", create=True)
    for name, text in {"broken": "title = 3", "cliff": HEAD, "mine": HEAD}.items():
        (folder / f"{name}.toml").write_text(text)
    names = [each["name"] for each in gridlab("lesson --json").json["lessons"]]
    assert names == [*TEACHING_ORDER, "broken", str(folder / "cliff.toml"), "mine"]
    out = gridlab("lesson").out
    assert "Why Q stays zero" in out and "Cannot be opened" in out


def test_json_agrees_with_compare(gridlab):
    lesson = gridlab("lesson cliff --json --runs 2 --seed 5").json
    options = "--episodes 500 --alpha 0.5 --epsilon 0.1 --gamma 1 --textbook --runs 2 --seed 5"
    compared = gridlab(f"compare cliff --agents sarsa --json {options}").json["agents"]["sarsa"]
    last_fifty = lesson["contenders"]["SARSA"]["measures"][0]
    assert (lesson["runs"], last_fifty["known"]) == (2, "about −27")
    assert last_fifty["mean"] == pytest.approx(sum(compared["mean_returns"][-50:]) / 50)


def test_one_run_has_no_margins(gridlab):
    sarsa = gridlab("lesson windy --json --runs 1").json["contenders"]["SARSA"]
    assert sarsa["measures"][0]["margin"] is None and sarsa["curve"]["low"] is None


def test_the_slippery_lake_prints_its_mean_reward_per_thousand_episodes(gridlab):
    said = gridlab("lesson slippery-lake --runs 1 --picture lake.png")
    rows = [line.split() for line in said.out.splitlines() if line.startswith("Mean reward")]
    assert [row[2] for row in rows] == [f"{start + 1:,}–{start + 1000:,}" for start in range(0, 10_000, 1000)]
    assert float(rows[0][3]) < 0.15 < 0.55 < float(rows[-1][3])
    assert "Known result" in said.out and "Wrote lake.png" in said.out


@pytest.mark.parametrize("level", ["cliff", "blackjack"])
@pytest.mark.parametrize("figure", ["curves", "boards", "curves and boards", "sweep", "values", "policy"])
def test_every_figure_is_drawn_on_a_map_and_for_blackjack(gridlab, tmp_path, figure, level):
    more = f'figure = "{figure}"\n[settings]\nepisodes = 20\nmax_steps = 25\n[sweep]\nalpha = [0.1, 0.5]'
    (tmp_path / "mine.toml").write_text(HEAD.replace("cliff", level) + more)
    assert gridlab("lesson mine.toml --picture out.png").status == 0
    with Image.open(tmp_path / "out.png") as picture:
        figure_alone = picture.crop((0, 200, picture.width, 1000))
        assert len(figure_alone.getcolors(2**24)) > 100


def test_a_name_alone_opens_the_window_on_the_lesson(gridlab, monkeypatch):
    opened = []
    monkeypatch.setattr("gridlab.ui.launch.open_window", lambda *arguments: opened.append(arguments))
    assert gridlab("lesson windy --runs 3").status == 0
    [(run, screen, path, lesson)] = opened
    assert (run.settings.agent, screen, path.name, lesson.name, lesson.runs) == (
        "sarsa",
        "lessons",
        "windy.txt",
        "windy",
        3,
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("clif", "did you mean 'cliff'"),
        ("gone.toml", "no lesson or .toml file"),
        ("--picture out.png", "needs a lesson's name"),
        ("cliff --runs 0", "runs must be"),
        ("blackjack-policy --json --runs 1000", "500,000,000 episodes"),
        ("cliff --picture out.jpg", "ends in .png"),
    ],
)
def test_bad_input_gets_one_message(gridlab, line, words):
    said = gridlab(f"lesson {line}")
    assert (said.status, said.out) == (2, "") and words in said.err
