import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

import kc_eval
from kc_env import KingsCornerError
from kc_eval.comparing.seeds import Group, differences

FINAL = {"slow": (0.50, 0.52, 0.57), "fast": (0.60, 0.63, 0.66)}


def write_run(path, seed, rate, points, rival="a"):
    path.mkdir(parents=True)
    (path / "recipe.toml").write_text(f"seed = {seed}\nsteps = 100\n[ppo]\nlearning_rate = {rate}")
    document = {"format": "kings-corner-agents", "version": 1, "sha256": {"rival": rival * 64}}
    (path / "agents.json").write_text(json.dumps(document))
    rows = ["steps,opponent,players,share,low,high"]
    for steps, share in points:
        scores = {"best,2": 0.5, "rival,2": share, "rival,3": share / 2}
        rows += [f"{steps},{table},{score},0,1" for table, score in scores.items()]
    (path / "evaluations.csv").write_text("\n".join(rows))


@pytest.fixture
def runs(folder):
    """Straight curves that reach `FINAL` at step 100. All but the first seeds go on beyond it."""
    for rate, (name, shares) in enumerate(FINAL.items()):
        for seed, share in enumerate(shares):
            last = 100 + 10 * seed
            points = [(0, 0), (last, share * last / 100)]
            write_run(folder / "runs" / f"{name}-seed{seed}", seed, rate, points)
    return sorted(map(str, Path("runs").iterdir()))


def test_runs_are_grouped_by_settings_and_scored_on_common_steps(runs):
    result = kc_eval.compare(runs)
    assert (result.opponent, result.players, result.steps) == ("rival", 2, 100)
    fast, slow = result.groups
    assert (fast.name, fast.values, slow.name) == ("fast", {"ppo.learning_rate": 1}, "slow")
    # The standard deviation is 0.03, and t(0.975, 2) is 4.3027.
    assert (fast.share, fast.low, fast.high) == pytest.approx((0.63, 0.55548, 0.70452), abs=1e-5)
    assert fast.curve[20] == pytest.approx((50, 0.315, 0.27774, 0.35226), abs=1e-5)
    assert kc_eval.compare("runs") == result
    assert kc_eval.compare(runs, players=3).groups[0].share == pytest.approx(0.315)


def test_groups_are_paired_by_seed_if_they_have_the_same_ones(runs):
    (paired,) = kc_eval.compare(runs[::-1]).differences
    # The differences are 0.10, 0.11 and 0.09, so t = 17.32 with 2 degrees of freedom.
    assert (paired.first, paired.paired) == ("fast", True)
    wanted = 0.1, 0.07516, 0.12484, 0.003317
    assert (paired.value, paired.low, paired.high, paired.p) == pytest.approx(wanted, abs=1e-5)
    (welch,) = kc_eval.compare(runs[:-1]).differences
    assert (welch.paired, welch.value) == (False, pytest.approx(0.12))
    (lone,) = kc_eval.compare(runs[:4]).differences
    assert (lone.low, lone.p) == (None, None)


def test_p_is_adjusted_for_the_number_of_pairs():
    def group(name, *shares):
        return Group.of(dict(enumerate(shares)), name=name, values={})

    groups = group("a", 0.7, 0.8, 0.75), group("b", 0.5, 0.58, 0.56), group("c", 0.5, 0.52, 0.6)
    found = sorted(differences(groups), key=lambda each: each.p)
    assert [each.adjusted_p / each.p for each in found] == pytest.approx([3, 2, 1])
    assert differences([groups[0]] * 2)[0].p is None
    assert len(differences(groups * 4)) == 11


OWN = "group,seed,steps,share\n" + "".join(
    f"=<b>$x^$,{seed},{steps},{share * steps / 100}\n"
    for seed, share in enumerate(FINAL["slow"])
    for steps in (100, 0)
)


@pytest.mark.parametrize(
    "content",
    [
        OWN.encode(),
        OWN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("utf-8-sig"),
        (
            "My runs: share by steps\n"
            + OWN.replace(",", "\t").replace("share", " Share ")
            + "\n\n"
        ).encode("utf-16"),
    ],
)
def test_a_users_own_log_is_compared_with_run_folders(runs, content):
    Path("mine.csv").write_bytes(content)
    result = kc_eval.compare(["mine.csv", *runs[:3]])
    assert [group.name for group in result.groups] == ["fast", "=<b>$x^$"]
    assert result.differences[0].p == pytest.approx(0.003317, abs=1e-5)


@pytest.mark.parametrize(
    "rows",
    [
        '0,"2,500",0.125\n0,"250,000",0.5',
        "0;2.500;0,125\n0;250.000;0,5",
        "0;2\u00a0500;12,5 %\n0;250\u00a0000;50 %",
        "0.0,2500.0,12.50%\n0.0,2.5E+05,50%",
        "0;2'500;0.125\n0;250'000;0.500",
    ],
)
def test_numbers_are_read_as_spreadsheets_format_them(folder, rows):
    header = "seed;steps;share" if ";" in rows else "seed,steps,share"
    Path("mine.csv").write_text(f"{header}\n{rows}", "utf-8")
    (group,) = kc_eval.compare("mine.csv").groups
    assert (group.curve[0][:2], group.curve[-1][:2]) == ((2500, 0.125), (250_000, 0.5))
    assert group.shares == {"0": 0.5}


def test_every_output_has_the_same_figures_and_keeps_names_as_text(kc, runs):
    Path("mine.csv").write_text(OWN)
    command = "compare", "mine.csv", "runs", "--csv=t.csv", "--html=r.html", "--figure=f.pdf"
    out = kc(*command).out
    for text in out, Path("r.html").read_text():
        assert all(fact in text for fact in ("55.55% to 70.45%", "+7.52 to +12.48", "step 100"))
    assert "=<b>$x^$" in out and "<b>" not in Path("r.html").read_text()
    document = json.loads(kc(*command, "--json").out)  # which replaces the files
    rows = {row["group"]: row for row in csv.DictReader(Path("t.csv").read_text().splitlines())}
    assert float(rows["fast"]["low"]) == document["groups"][0]["low"]
    assert "'=<b>$x^$" in rows
    assert Path("f.pdf").read_bytes().startswith(b"%PDF")
    assert "choose another name" in kc("compare", "mine.csv", "--csv=mine.csv").refusal


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("step,reward\n1,2", "lacks the columns steps, share"),
        ("steps,share\n", "has no rows"),
        ("steps,share\n1,0.5\n2,n/a", "line 3: share must be a number, not 'n/a'"),
        ("timesteps,share\n1,0.5", "lacks the columns steps, share"),
        ("group,steps,share\na,0,0.5\n,100,0.6", "gives the group in some rows only"),
        ("steps,share\n1,55", "share must be from 0 to 1"),
        ("steps,share\n1,0.5\n1,0.6", "step 1 twice"),
        ("steps,share\n500,0.5", "no steps in common"),
    ],
)
def test_a_faulty_log_is_named_with_its_fault(kc, runs, text, cause):
    Path("mine.csv").write_text(text)
    assert cause in kc("compare", "mine.csv", "runs").refusal


def test_runs_that_cannot_be_compared_are_refused(folder, runs):
    write_run(folder / "later", 9, 0, [(0, 0), (100, 1)], rival="b")
    (folder / "empty").mkdir()
    for sources, options, cause in [
        ([*runs, "later"], {}, "different versions of rival"),
        ([*runs, runs[0]], {}, "the same seed"),
        (runs, {"opponent": "best"}, "in common: rival with 2 players; rival with 3"),
        (["absent"], {}, "cannot read absent"),
        (["empty"], {}, "holds none"),
    ]:
        with pytest.raises(KingsCornerError, match=cause):
            kc_eval.compare(sources, **options)


@pytest.mark.slow
def test_earlier_releases_runs_are_compared_without_torch_or_ray():
    runs = [str(Path(__file__).parents[1] / "fixtures" / name) for name in ("run-v1", "run-v2")]
    script = (
        f"import sys, kc_eval; print([kc_eval.compare(run).steps for run in {runs}], "
        "{'torch', 'ray'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True) == "[478, 407] set()\n"
    )


def test_earlier_releases_runs_against_different_shipped_networks_are_refused(folder):
    for seed, (name, shipped) in enumerate({"a": "", "b": "ppo-v1", "c": "ppo-v2"}.items()):
        (folder / name).mkdir()
        recipe = f"seed = {seed}\n" + f'shipped = "{shipped}"' * bool(shipped)
        (folder / name / "recipe.toml").write_text(recipe)
        rows = "steps,opponent,players,share,low,high\n0,ppo,2,0.5,0,1"
        (folder / name / "evaluations.csv").write_text(rows)
    assert kc_eval.compare(["a", "b"]).opponent == "ppo"
    with pytest.raises(KingsCornerError, match="different versions of ppo"):
        kc_eval.compare(["a", "c"])
