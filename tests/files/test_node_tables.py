import csv
import json
from datetime import UTC, date, datetime, timedelta

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typed_files import RESPELLINGS, saved

from spreadlab import InputError
from spreadlab.io.files import lists_nodes, read_nodes, read_scores
from spreadlab.io.files.arrivals import read_arrivals
from spreadlab.io.files.times import Calendar, parse_duration, parse_times
from spreadlab.io.output import write_ranking, write_table
from spreadlab.tasks.graph.convert import to_network

NAMED = to_network(nx.path_graph(["007", "NA", "São Paulo", "ann"]))
NUMBERED = to_network(nx.path_graph([1, 2, 3, 4]))
BOTH = pytest.mark.parametrize("network", [NAMED, NUMBERED], ids=["named", "numbered"])
RESPELT = pytest.mark.parametrize("respell", RESPELLINGS.values(), ids=RESPELLINGS)


def table(header, network, values):
    return f"{header}\n" + "".join(
        f"{a},{b}\n" for a, b in zip(network.labels, values, strict=True)
    )


@pytest.fixture
def heard(tmp_path):
    def read(text, network=NAMED, **options):
        source = saved(tmp_path, text) if isinstance(text, str) else text
        arrivals = read_arrivals(source, network, Calendar(), **options)
        times = [None if np.isnan(time) else time for time in arrivals.times.values]
        return dict(zip(network.labels[arrivals.nodes].tolist(), times, strict=True))

    return read


@BOTH
@RESPELT
def test_observations_however_they_are_saved(heard, network, respell):
    text = respell(table("node,time", network, ["", 2.5, 1, 3]))
    assert heard(text, network) == dict(zip(network.labels, [None, 2.5, 1, 3], strict=True))


@BOTH
@RESPELT
def test_scores_however_they_are_saved(tmp_path, network, respell):
    path = saved(tmp_path, respell(table("node,score", network, [0.5, 2, "-inf", "1e-3"])))
    assert read_scores(path, network).tolist() == [0.5, 2, -np.inf, 0.001]


@BOTH
@RESPELT
def test_node_lists_however_they_are_saved(tmp_path, network, respell):
    path = saved(tmp_path, respell("node\n" + "".join(f"{n}\n" for n in network.labels[1:])))
    assert sorted(read_nodes(path, network)) == [1, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "time,node\n4,2\n1,3\n",
        ",0\n2,4\n3,1\n",
        "node,0\n2,4\n3,1\n",
        ",node,time\n0,2,4\n1,3,1\n",
        '"","observer","t"\n"1",2,4\n"2",3,1\n',
        "farm,first seen\n2,4\n3,1\n",
        "day,farm\n4,2\n1,3\n",
        "node,remark,arrival_time\n2,by phone,4\n3,,1\n",
        "2 4\n3 1\n",
        "node,time\n2.0,4\n3.0,1\n2.0,4.0\n",
    ],
)
def test_the_node_and_the_time_are_found(heard, text):
    assert heard(text, NUMBERED) == {2: 4, 3: 1}


def test_row_numbers_are_never_taken_for_nodes(heard):
    frame = pd.DataFrame({"farm": [4, 9, 3], "day": [5, 6, 7]}, [1, 2, 3])
    for source in frame, frame.to_csv():
        assert heard(source, NUMBERED, skip_unknown=True) == {4: 5, 3: 7}
    assert heard(frame, NUMBERED, columns="1,2", skip_unknown=True) == {4: 5, 3: 7}


def test_a_date_and_its_time_of_day_in_two_columns(heard):
    expected = {"ann": 86_400 + 60, "NA": 7200}
    assert heard("node,date,time\nann,1970-01-02,00:01\nNA,1970-01-01,2:00\n") == expected
    assert heard("ann 1970-01-02 00:01\nNA 1970-01-01 02:00\n") == expected


def test_seven_is_seven_and_not_007(heard):
    mixed = to_network(nx.path_graph(["7", "x"]))
    assert heard({7: 1}, mixed) == {"7": 1}
    assert heard({"2": 1}, NUMBERED) == {2: 1}
    with pytest.raises(InputError, match=r"'7' \(did you mean '007'\?\)"):
        heard("node,time\n7,1\nann,2\n")


def test_python_forms(heard):
    series = pd.Series({"ann": 1.0, "NA": np.nan, "007": 3.0})
    frame = series.rename_axis("node").rename("time").reset_index()
    for source in series.to_dict(), series, series.astype("Int64"), frame, frame.set_index("node"):
        assert heard(source) == {"007": 3, "NA": None, "ann": 1}
    for stamps in pd.to_datetime(series, unit="s", utc=True), pd.to_timedelta(series, unit="s"):
        assert heard(stamps) == {"007": 3, "NA": None, "ann": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "node,time\nann,1\nAnn ,2\n",
            r"line 3: 'Ann' \(did you mean 'ann'\?\).*skip_unknown=True",
        ),
        ("sao paolo,1\nann,2\n", "did you mean 'São Paulo'"),
        ("zed,1\nxi,2\n", "no observer is in the network.*nodes are '007'"),
        ("ann,1\nNA,5\nann,2\n", "'ann' has conflicting times in lines 1 and 3"),
        ("ann,1\nann,\n", "in lines 1 and 2.*keep_earliest=True"),
        ("node,time\nann,1\nNA,soon\n", "line 3: 'soon' is not a number"),
        ("node,time\nann,1\n,2\n", "line 3: the node is missing"),
        ("node,time\nann,1,5\nNA,2,5\n", "line 2 has 3 cells"),
        ('node,time\nann,"1,234"\nNA,5\n', "line 2: '1,234' could be 1234 or 1.234"),
        ("node;time\nann;1.234\nNA;5\n", "line 2: '1.234' could be 1234 or 1.234"),
        ("node;time\nann;1.5\nNA;2,5\n", "line 3: '2,5' has another decimal mark"),
        ("node,time\nann,1\nNA,2024-01-01\n", "line 3: '2024-01-01' is not a number"),
        ("node,time\nann,2024-01-01\nNA,1\n", "line 3: '1' is not a date"),
        ("node,time\nann,01/02/2024\nNA,03/02/2024\n", "line 2: .*day-first or month-first"),
        ("node,time\nann,2024-02-30\n", "line 2: '2024-02-30' is not a date"),
        ("node,time\nann,2024-01-01T10:00Z\nNA,2024-01-01T11:00\n", "line 3: .*timezone="),
        ("node,time\nann,2024-01-01 10:00 EST\n", "not a date"),
        ("node,time\nann,31 Marmalade 2024\n", "not a date"),
        ("node,time\nann,March 2024\n", "not a number or a date|not a date"),
        ("node,infected\nann,3\nNA,5\n", "could be times, or say who is infected"),
        ("ann,0\nNA,0\n007,1\n", "could be times, or say who is infected"),
        ("node,ill\nann,yes\nann,no\n", "'ann' has conflicting"),
        ("node,time\nann,10:30\n", "line 2: '10:30'"),
        ("node,sent,seen\nann,1,2\n", "sent or seen.*observation_columns=.node,sent"),
        ("node,population\nann,90\nNA,70\n", "it has no times"),
    ],
)
def test_faults_in_observations_are_named(heard, text, message):
    with pytest.raises(InputError, match=message):
        heard(text)


def _arrivals(tmp_path, source):
    source = saved(tmp_path, source) if isinstance(source, str) else source
    arrivals = read_arrivals(source, NUMBERED, Calendar())
    assert arrivals.nodes.tolist() == [0, 1, 2, 3]
    return arrivals, np.nan_to_num(arrivals.times.values, nan=-1).tolist()


@pytest.mark.parametrize(
    "source",
    [
        table("node,infected", NUMBERED, [0, 1, 1, 0]),
        table("farm,culled", NUMBERED, [0, 1, 1, 0]),
        table("node,state", NUMBERED, "SIRS"),
        table("", NUMBERED, ["No", "Yes", "Yes", "No"]),
        table("node,cases", NUMBERED, [0, 17, 2, 0]),
        table("node,date,status", NUMBERED, [f"2024-03-01,{status}" for status in "0110"]),
        table("node,population,infected", NUMBERED, [f"90{n},{n}" for n in "0110"]),
        "3\n2\n",
        "infected\n3\n2\n",
        "2, 3",
        [3, 2],
        {2, 3},
        {1: False, 2: True, 3: True, 4: False},
        pd.Series([0, 1, 1, 0], [1, 2, 3, 4], name="infected"),
        pd.DataFrame({"node": [1, 2, 3, 4], "status": list("SIIS")}),
    ],
)
def test_snapshots(tmp_path, source):
    arrivals, times = _arrivals(tmp_path, source)
    assert (arrivals.snapshot, times) == (True, [-1, 0, 0, -1])


WIDE = pd.DataFrame([[0, 0, 1, 1], [1, 1, 0, 1], [0, 1, 1, 1], [0] * 4], range(1, 5), range(5, 9))
LONG = WIDE.rename_axis("node").reset_index().melt("node", var_name="day", value_name="status")


@pytest.mark.parametrize(
    "source",
    [
        WIDE.rename_axis("node"),
        WIDE.rename_axis("node").to_csv(),
        WIDE.add_prefix("day_").rename_axis("town").to_csv(),
        WIDE.to_csv(),
        WIDE.assign(node=WIDE.index, remark="checked").to_csv(index=False),
        LONG,
        LONG.to_csv(),
        LONG.assign(cases=LONG.status * 12).drop(columns="status").to_csv(index=False),
    ],
)
def test_a_status_for_each_date_gives_times(tmp_path, source):
    arrivals, times = _arrivals(tmp_path, source)
    assert (arrivals.snapshot, times, arrivals.as_of) == (False, [7, 5, 6, -1], 8)


def test_what_stands_beside_a_time_leaves_it_alone(heard):
    assert heard("node,cases,onset,deaths\nann,9,4,0\nNA,3,1,1\n") == {"ann": 4, "NA": 1}
    assert heard("node,time\nann,0\nNA,0\n007,1\n") == {"ann": 0, "NA": 0, "007": 1}
    assert heard("node,infected\nann,1\nNA,\n007,0\n") == {"ann": 0, "007": None}


def test_observations_in_a_workbook_or_another_encoding(heard, tmp_path):
    frame = pd.DataFrame({"node": ["São Paulo", "007"], "time": [datetime(1970, 1, 2), None]})
    frame.to_excel(book := tmp_path / "heard.xlsx", sheet_name="may")
    expected = {"São Paulo": 86_400, "007": None}
    assert heard(book, sheet="may") == expected
    assert heard(saved(tmp_path, frame.to_csv().encode("cp1252")), encoding="cp1252") == expected


def test_options_settle_the_faults(heard):
    assert heard("zed,1\nann,2\n", skip_unknown=True) == {"ann": 2}
    assert heard("ann,\nann,5\nann,2\n", keep_earliest=True) == {"ann": 2}
    assert heard("node,sent,seen\nann,1,2\n", columns="node,seen") == {"ann": 2}


@pytest.mark.parametrize(
    "time",
    [
        "2024-03-31T14:30:00Z",
        "2024-03-31 16:30+02:00",
        "2024-03-31 09:30:00.000 -0500",
        "2024-03-31 17:30 UTC+3",
        "2024-03-31 16:30 Europe/Warsaw",
        "20240331T143000Z",
        "2024/3/31 14:30",
        "31.03.2024 14:30",
        "3/31/2024 2:30 PM",
        "31-Mar-2024 14:30",
        "Sunday, March 31st, 2024 at 2:30pm",
        datetime(2024, 3, 31, 14, 30),
        np.datetime64("2024-03-31T14:30", "ns"),
        pd.Timestamp("2024-03-31 10:30", tz="America/New_York"),
    ],
)
def test_one_moment_in_many_spellings(time):
    expected = datetime(2024, 3, 31, 14, 30, tzinfo=UTC).timestamp()
    assert parse_times([time], Calendar()).values.tolist() == [expected]


def hours_between(times, **clock):
    return np.diff(parse_times(times, Calendar(**clock)).values)[0] / 3600


def test_days_and_months():
    assert hours_between(["01/02/2024", "02/02/2024"], day_first=True) == 24
    assert hours_between(["01/02/24", "02/02/24"], day_first=False) == 31 * 24
    assert hours_between(["01/02/2024", "13/02/2024"]) == 12 * 24
    assert hours_between(["20240229", "20240301"]) == 24
    assert hours_between([date(2024, 2, 29), "2024-03-01 12:00 am"]) == 24


def test_clocks_that_change():
    night = ["2024-03-31 01:00", "2024-03-31 04:00"]
    assert (hours_between(night), hours_between(night, timezone="Europe/Warsaw")) == (3, 2)
    with pytest.raises(InputError, match="came twice"):
        parse_times(["2024-10-27 02:30"], Calendar("Europe/Warsaw"))
    with pytest.raises(InputError, match="unknown time zone"):
        parse_times(night, Calendar("Mars/Olympus"))


def test_durations():
    for six_hours in "6h", "0.25 days", "5 hours 60min", "21600s", timedelta(hours=6):
        assert parse_duration(six_hours, "it") == (21_600, True)
    for bad in "6 parsecs", "1M", "h", "":
        with pytest.raises(InputError, match="give a number"):
            parse_duration(bad, "it")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,5\n2,5\n3,5\n", "missing 1 of the nodes: 4"),
        ("1,5\n2,5\n3,5\n4,5\n4,6\n", "names nodes twice: 4"),
        ("1,5\n2,\n3,5\n4,5\n", "line 2: '2' has no score"),
        ("1,5\n2,5\n3,5\n9,5\n", "line 4: not in the network: '9'"),
        ("node,x,y\n1,5,5\n", "one of scores"),
    ],
)
def test_faults_in_scores_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_scores(saved(tmp_path, text), NUMBERED)


def test_ranks_alone_put_the_lowest_first(tmp_path):
    path = saved(tmp_path, table("node,rank", NUMBERED, [2, 1, 4, 3]))
    assert np.argsort(-read_scores(path, NUMBERED)).tolist() == [1, 0, 3, 2]


def test_node_lists(tmp_path):
    assert read_nodes(saved(tmp_path, "3, 1, 2"), NUMBERED).tolist() == [2, 0, 1]
    assert read_nodes(saved(tmp_path, "São Paulo\n"), NAMED).tolist() == [2]
    with pytest.raises(InputError, match="line 1: not in the network: 'anne'"):
        read_nodes(saved(tmp_path, "anne\nNA\n007\n"), NAMED)
    with pytest.raises(InputError, match="line 3: '2' is listed twice"):
        read_nodes(saved(tmp_path, "2\n1\n2\n"), NUMBERED, once=True)
    kinds = {"2\n1\n": True, "node,order\n2,1\n1,2\n": True, "node,score\n2,1\n1,2\n": False}
    kinds["node,remark\n2,new\n1,old\n"] = True
    assert {text: lists_nodes(saved(tmp_path, text), NUMBERED) for text in kinds} == kinds
    for text in "1 2\n3 4\n", "1, 99":
        with pytest.raises(InputError, match="several columns"):
            read_nodes(saved(tmp_path, text), NUMBERED)
    with pytest.raises(InputError, match="not in the network: 'zed'"):
        read_nodes(saved(tmp_path, "ann, zed"), NAMED)


AWKWARD = [
    "=1+1",
    "@alice",
    "-5",
    "+x",
    "'=1+1",
    "'a",
    "#tag",
    "% x",
    "a;=1",
    'say "hi", bo',
    "node",
]


@given(
    st.lists(
        st.sampled_from(AWKWARD) | st.text("=-'\",;# a1é\\", min_size=1, max_size=4), min_size=1
    ).map(lambda labels: sorted({label.strip() for label in labels} - {""} | {"7"}))
)
def test_what_is_written_is_safe_and_reads_back(tmp_path_factory, labels):
    network = to_network(nx.path_graph(labels))
    scores = -np.arange(len(labels)) / 3
    index = pd.Index(network.labels, name="node")
    frame = pd.DataFrame({"score": scores, "rank": range(1, len(labels) + 1)}, index)
    path = tmp_path_factory.getbasetemp() / "ranking.csv"
    write_table(frame, "csv", path)
    cells = [row[0] for row in csv.reader(path.read_text("utf-8").splitlines())]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert read_scores(path, network).tolist() == scores.tolist()
    assert read_nodes(path, network).tolist() == list(range(len(labels)))
    write_table(frame, "json", path)
    assert [row["node"] for row in json.loads(path.read_bytes())] == index.tolist()


def test_text_is_never_written_under_a_workbooks_name(tmp_path):
    with pytest.raises(InputError, match=r"cannot write a \.xlsx file"):
        write_table(pd.DataFrame({"score": [1]}), None, tmp_path / "ranks.xlsx")


def test_a_table_shows_ties_and_disarms_control_characters(capsys):
    index = pd.Index(["a\x1b[2J", "東京", 1234, "d"], name="node")
    write_ranking(
        pd.DataFrame({"score": [2.5, 1, 1, 1], "rank": [1, 4, 4, 4]}, index), None, None, 3
    )
    assert capsys.readouterr().out.splitlines() == [
        r"rank  node      score",
        r"1     a\x1b[2J    2.5",
        r"2-4   東京          1",
        r"2-4   1234          1",
    ]
