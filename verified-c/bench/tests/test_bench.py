"""The benchmarks run and report. No test here depends on a time."""

import copy
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from looma_bench import __main__ as command
from looma_bench import comparison, markdown, tables

BUILD = Path(os.environ.get("LOOMA_BUILD", "build"))


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    command.run(BUILD, folder, effort=0.002)
    return folder


@pytest.fixture
def results(output):
    return json.loads((output / "bench.json").read_text())


def test_results_hold_the_headline_percentiles(results):
    for name in ("sha256-n32-w4", "sha256-n16-w4", "ml-dsa-44", "ecdsa-p256", "ed25519", "floor"):
        row = results["mtls_memory_x25519"][name]
        assert 0 < row["p50_us"] <= row["p99_us"]


def test_wots_sizes_are_those_of_the_papers_table(results):
    for sizes in results["wots"].values():
        assert [x["signature_bytes"] for x in sizes.values()] == [
            8480,
            4256,
            2880,
            2144,
            1760,
            1440,
        ]


def test_total_cpu_counts_key_generation_for_looma_alone(results):
    for table in ("mtls_memory_x25519", "stls_memory_x25519"):
        for name, row in results[table].items():
            assert (row["total_cpu_us"] > row["mean_us"]) == name.startswith("sha256-")


def test_floor_moves_the_same_bytes_as_ml_dsa(results):
    rows = results["mtls_memory_x25519"]
    assert rows["floor"]["bytes"] == rows["ml-dsa-44"]["bytes"]


def test_rivals_that_send_no_chain_move_fewer_bytes(results):
    sizes = {name: row["bytes"] for name, row in results["mtls_memory_x25519"].items()}
    assert 2 * 2420 < sizes["ml-dsa-44-reference"] < sizes["ml-dsa-44"] - 2 * (1312 + 2420)
    assert sizes["resumption"] < 1312
    assert sizes["sha256-n16-w16"] < sizes["sha256-n16-w4"] < sizes["ml-dsa-44-reference"]


def test_links_take_their_round_trips_and_one_more_past_the_window(tmp_path):
    """Only lower bounds, which a busy machine cannot break."""
    namespaces = subprocess.run(["unshare", "--user", "--net", "true"], check=False)
    if namespaces.returncode != 0 or not os.access("/dev/net/tun", os.R_OK | os.W_OK):
        pytest.skip("there are no network namespaces or no TUN devices here")
    command.run_links(BUILD, tmp_path, effort=0.002)
    links = json.loads((tmp_path / command.LINKS).read_text())["links"]
    for link in links.values():
        for row in link["first_byte"].values():
            assert row["p50_us"] > 3 * 1000 * link["round_trip_ms"]
    assert links["30ms"]["first_byte"]["sha256-n32-w4-miss-intermediate"]["p50_us"] > 4 * 30_000


def test_flights_over_the_initial_window_are_marked(results):
    rows = tables.flights(results).splitlines()
    assert "**" not in next(x for x in rows if "ML-DSA-44" in x)
    assert "**" in next(x for x in rows if "ML-DSA-87" in x and "yes" in x)


def test_target_is_met_only_on_its_own_side_of_the_goal(results):
    def verdict(looma):
        changed = copy.deepcopy(results)
        changed["mtls_memory_x25519"]["floor"]["p50_us"] = 100
        changed["mtls_memory_x25519"]["sha256-n32-w4"]["p50_us"] = looma
        return next(x.met for x in comparison.targets(changed) if "floor" in x.what)

    assert (verdict(114), verdict(116)) == (True, False)


def test_manual_has_a_place_for_every_table_and_shows_every_plot(output, tmp_path):
    page = Path(shutil.copy("docs/performance.md", tmp_path))
    command.document(output / "bench.json", page)
    text = page.read_text(encoding="utf-8")
    assert "shortened run" in text
    plots = [f"(performance/{plot.name})" for plot in (tmp_path / "performance").iterdir()]
    assert len(plots) == 4
    assert all(plot in text for plot in plots)


def test_report_also_has_the_tables_that_the_manual_leaves_out(output):
    report = (output / "bench/tables.md").read_text(encoding="utf-8")
    for name in ("schemes", "wots", "images", "over-tcp", "targets"):
        assert "|" in report.split(f"## {name}\n")[1].split("## ")[0]


def test_page_that_lacks_a_place_is_refused():
    with pytest.raises(ValueError, match="places"):
        markdown.fill("<!-- generated: a -->\n<!-- end -->", {"a": "", "b": ""})
