import csv
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from click.testing import CliRunner
from matplotlib.text import Text
from studies import compete, contents, sweep

import spreadlab as sl
from spreadlab.commands import main
from spreadlab.drawing.style import StyledFigure
from spreadlab.kinds.localization.tables import advice
from spreadlab.storage.store import Store

AWKWARD = ["=1+1", "$x$", "<b>", "a_b%", "../x", r"_\input{y}", "[*&#~^"]
ONE_CELL = {"networks": [{"name": "ba", "N": 50}], "beta": 0.5, "r": 0.5, "d_J": 0, "seeds": 1}
ONE_CELL |= {"modification": "add", "methods": "pearson"}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(" ".join(self.texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def stems(page, pattern):
    return {path.stem for path in page.parent.glob(pattern)}


@pytest.fixture
def unsaved(monkeypatch):
    """Figures are built and collected, but not rendered, which is most of a report's time."""
    figures = {}

    def collect(figure, path, **options):
        figures[path.stem] = figure
        path.write_bytes(b"")

    monkeypatch.setattr(StyledFigure, "savefig", collect)
    return figures


@pytest.fixture
def one_cell(tmp_path, unsaved):
    sweep(store=tmp_path / "cell.zarr", **ONE_CELL)
    return tmp_path / "cell.zarr"


@pytest.fixture(scope="module")
def page(both_halves):
    before = contents(both_halves)
    with pytest.MonkeyPatch.context() as patch:
        # Importing pyplot, with its global state, is now an error.
        patch.setitem(sys.modules, "matplotlib.pyplot", None)
        result = CliRunner().invoke(main, ["report", str(both_halves)], catch_exceptions=False)
    page = both_halves.with_name("study-report") / "index.html"
    assert result.stdout == f"{page}\n"
    assert contents(both_halves) == before
    return page


def test_every_kind_of_figure_comes_as_png_and_pdf(page):
    kinds = {name.split("-")[0] for name in stems(page, "figures/*.png")}
    first = {"compare", "precision", "css", "components", "hiding"}
    assert kinds == first | {"overlap", "head", "performance", "ranks", "opinions", "course"}
    assert stems(page, "figures/*.pdf") == stems(page, "figures/*.png")
    for pdf in page.parent.glob("figures/*.pdf"):
        assert b"/Type3" not in pdf.read_bytes()
        assert pdf.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_tables_hold_the_summaries(page, results):
    names = {"performance", "sir-time", "sir-coverage", "separation", "fingerprints", "wins"}
    assert stems(page, "tables/*-fair.tex") == {f"{name}-fair" for name in names}
    table = pd.read_csv(page.parent / "tables/performance-fair.csv", index_col=[0, 1])
    expected = sl.standings(results).sel(network="sw", ranking="degree")
    mean, error, _ = table.loc["sw", "degree"]
    assert (mean, error) == pytest.approx(
        (float(expected.performance), float(expected.performance_se))
    )
    assert f"{mean:.1f} ± {error:.1f}" in Page(page).text
    assert rf"{mean:.1f} $\pm$ {error:.1f}" in (
        page.parent / "tables/performance-fair.tex"
    ).read_text("utf-8")
    summary = pd.read_csv(page.parent / "tables/localization-summary.csv")
    assert summary.trials.sum() == results.localization.precision.count()
    assert summary.trials.min() > 0


def test_the_page_stands_alone_and_says_where_it_came_from(page):
    parsed = Page(page)
    links = {address for address in parsed.addresses if not address.startswith(("data:", "#"))}
    assert links == {path.relative_to(page.parent).as_posix() for path in page.parent.glob("*/*")}
    assert "script" not in parsed.tags
    for expected in ["Machura", "Topîrceanu", "Sci. Rep. 8", f"numpy {np.__version__}", "N = 120"]:
        assert expected in parsed.text
    assert "Pinto" not in parsed.text
    assert "partial" not in parsed.text


def test_results_in_memory_get_the_report_of_their_store(one_cell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ds = sweep(store=one_cell, **ONE_CELL | {"seeds": 3})
    stored, direct = sl.report(one_cell), sl.report(ds.sel(network="ba", locator="pearson"))
    assert direct == Path("results-report/index.html").resolve()
    assert contents(direct.parent / "tables") == contents(stored.parent / "tables")
    ds.state.loc[{"seed": 0}] = sl.State.PENDING
    assert "Done so far: 2 of 3 cells." in Page(sl.report(ds)).text
    with pytest.raises(sl.InputError, match="needs the trials"):
        sl.report(sl.summarize(ds))


def test_an_empty_store(tmp_path):
    with Store.to_write(tmp_path / "empty.zarr"):
        pass
    assert "no results yet" in Page(sl.report(tmp_path / "empty.zarr")).text


def test_a_store_of_one_cell(one_cell):
    page = sl.report(one_cell)
    assert stems(page, "figures/*.png") >= {"precision-beta0.5-r0.5", "compare-precision-network"}
    assert "Topîrceanu" not in Page(page).text


def test_curves_run_along_the_one_setting_that_varies(one_cell):
    sweep(store=one_cell, **ONE_CELL | {"r": [0.2, 0.5]})
    assert stems(sl.report(one_cell), "figures/precision*.png") == {"precision-d_j0-beta0.5"}


@pytest.mark.parametrize("share_done", [0, pytest.param(0.05, marks=pytest.mark.slow), 0.6])
def test_a_partial_store(both_halves, results, tmp_path, monkeypatch, unsaved, share_done):
    rng, partial = np.random.default_rng(0), type(results)()
    for half, ds in results.items():
        partial[half] = ds = ds.copy()
        for name in [name for name in ds if name.endswith("state")]:
            done = ds[name].copy(data=rng.random(ds[name].shape) < share_done)
            ds[name] = ds[name].where(done | (ds[name] != sl.State.DONE), sl.State.PENDING)
            for value in [value for value in ds if ds[value].dims == done.dims and value != name]:
                ds[value] = ds[value].where(done)
    monkeypatch.setattr("spreadlab.api.report.open_store", lambda store: partial)
    page = Page(sl.report(both_halves, tmp_path / "out"))
    assert "nan" not in page.text.split()
    assert ("head-to-head-fair" in unsaved) == (share_done > 0.5)
    assert any(name.startswith("precision") for name in unsaved) == (share_done > 0)


def test_the_page_of_an_unfinished_run_says_so(one_cell):
    def broken(network):
        raise RuntimeError("broken")

    with pytest.raises(RuntimeError, match="broken"):
        sweep(store=one_cell, **ONE_CELL | {"methods": broken, "seeds": [1]})
    assert "partial. Done so far: 1 of 2 cells." in Page(sl.report(one_cell)).text


def test_a_challenger_on_the_users_own_graph(tmp_path, unsaved):
    club = {"networks": {"club": nx.karate_club_graph()}, "target": [1, 2, 3], "sir_runs": 0}
    compete(store=tmp_path / "s.zarr", **club, challenger="degree", repeats=1)
    page = sl.report(tmp_path / "s.zarr")
    assert set(unsaved) == {f"{name}-fair" for name in ("challenger", "head-to-head", "overlap")}
    assert "target-performance-fair" in stems(page, "tables/*.tex")
    assert "An opinion map needs" in Page(page).text


def test_the_opinion_map_is_of_a_stored_match_whatever_the_options(tmp_path, unsaved):
    options = {"seed": 3, "redraw": True, "repeats": [2], "protocol": "published", "p": 0.1}
    rankings = {"hubs": "degree", "core": "k_shell"}
    cs = compete(store=tmp_path / "s.zarr", rankings=rankings, **options)
    sl.report(tmp_path / "s.zarr")
    first, won, *_ = unsaved["opinions"].axes[0].get_title().split()
    assert won == f"{float(cs.coverage.sel(ranking=first, priority='first').max()):.1f}%,"


def test_advice_weighs_differences_on_the_same_seeds(results):
    where = {"network": "ba", "beta": 0.5, "r": 0.5, "modification": "hide", "d_J": [0, 0.3, 0.6]}
    ds = results.localization.sel(where, drop=True)
    noisy = np.tile([0.25, 1], 4)
    by_d_j = [[noisy - 0.25, noisy], [noisy, noisy[::-1]], [0 * noisy, 0 * noisy]]
    ds["precision"] = xr.DataArray(by_d_j, dims=["d_J", "locator", "seed"])
    summary = sl.summarize(ds, baseline=["gmla", "pearson"], metric=["precision"])
    words = advice(summary)
    assert words.values.tolist() == ["Pearson (0.62)", "any (0.62)", "none"]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    store = tmp_path_factory.mktemp("awkward") / "<b>.zarr"
    tiny = {"name": "ba", "N": 50}
    sweep(
        store=store,
        **ONE_CELL
        | {
            "networks": dict.fromkeys(AWKWARD[:2], tiny),
            "modification": dict.fromkeys(AWKWARD[2:], "hide"),
            "methods": dict.fromkeys(AWKWARD[:2], "pearson"),
            "d_J": 0.8,
        },
    )
    protocols = dict.fromkeys(["../x", "..\\X"], "fair")
    rankings = dict(zip(AWKWARD, sl.TEN, strict=False))
    compete(store=store, networks={"$x$": tiny}, rankings=rankings, protocol=protocols, repeats=1)
    return store


def test_labels_stay_text(awkward, tmp_path, unsaved):
    page = sl.report(awkward, tmp_path / "deep" / "out")
    outside = {path for path in tmp_path.rglob("*") if page.parent not in path.parents}
    assert outside == {page.parent, page.parent.parent}
    assert stems(page, "tables/performance*.csv") == {"performance-x", "performance-x-2"}

    parsed = Page(page)
    assert "b" not in parsed.tags
    assert set(AWKWARD) <= set(parsed.texts)

    for table in page.parent.glob("tables/*.csv"):
        rows = csv.reader(table.read_text("utf-8").splitlines())
        assert not any(cell.startswith("=") for row in rows for cell in row)
    assert "'=1+1" in (page.parent / "tables/performance-x.csv").read_text("utf-8")

    latex = (page.parent / "tables/performance-x.tex").read_text("utf-8")
    for spelled in [
        r"\$x\$",
        r"a\_b\%",
        r"\textless{}b",
        r"\_\textbackslash{}input\{y\}",
        "{[}{*}",
    ]:
        assert spelled in latex

    for name, figure in unsaved.items():
        texts = "".join(text.get_text() for text in figure.findobj(Text))
        assert "$x$" not in texts, name
    legend = unsaved["precision-beta0.5-r0.5"].legends[0]
    assert [text.get_text() for text in legend.texts] == AWKWARD[2:]
    assert unsaved["head-to-head-x"].axes[0].get_title() == r"\$x\$"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_accepts_every_table(awkward, tmp_path, unsaved):
    tables = sl.report(awkward, tmp_path / "out").parent / "tables"
    inputs = "\n\n".join(rf"\input{{{table.name}}}" for table in tables.glob("*.tex"))
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}"
    (tables / "all.tex").write_text(document + r"\end{document}")
    line = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(line, cwd=tables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_an_earlier_report_is_replaced_whole(one_cell):
    page = sl.report(one_cell)
    (page.parent / ".DS_Store").write_text("a file browser's")
    sweep(store=one_cell, **ONE_CELL | {"beta": [0.5, 1]})
    assert sl.report(one_cell) == page
    assert stems(page, "figures/css*") == {"css-d_j0-r0.5"}


@pytest.mark.parametrize("name", ["notes.txt", "figures/mine.png", "index.html"])
@pytest.mark.parametrize("after_a_report", [False, True])
def test_nothing_else_is_ever_replaced(one_cell, tmp_path, name, after_a_report):
    out = tmp_path / "out"
    if after_a_report:
        sl.report(one_cell, out)
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text("mine")
    before = contents(out)
    result = CliRunner().invoke(main, ["report", str(one_cell), "--out", str(out)])
    assert result.exit_code == 2
    assert name in result.stderr
    assert contents(out) == before


def test_other_bad_places_are_refused(one_cell, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "figures").symlink_to(tmp_path)
    for out, message in [
        (tmp_path / "file", "is a file"),
        (tmp_path / "file" / "below", "cannot write"),
        (one_cell / "report", "in the store"),
        (tmp_path / "linked", "holds figures"),
    ]:
        with pytest.raises(sl.InputError, match=message):
            sl.report(one_cell, out)
    with pytest.raises(sl.InputError, match="no results store"):
        sl.report(tmp_path / "absent.zarr")
