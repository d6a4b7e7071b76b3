"""The CSV of nsys and of ncu, and the files of other profilers that are only named."""

import csv
import gzip
import io
import json
import random
import re
from pathlib import Path

import pytest
from command import gpuprofile, report, saved
from traces import RECORDED

NSYS_HEADER = (
    "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),"
    "DymSMem (MB),Bytes (MB),Throughput (MB/s),SrcMemKd,DstMemKd,Device,Ctx,GreenCtx,Strm,Name\n"
)
NSYS_ROWS = (
    "1000,2000,5,,,,,,,,,,4.194,2097.000,Pinned,Device,H200 (1),1,,7,[CUDA memcpy Host-to-Device]\n"
    "3000,800,6,,,,,,,,,,0.000,5.000,Device,,H200 (1),1,,7,[CUDA memset]\n"
    "4000,1500,7,64,2,1,256,1,1,32,0.000,0.025,,,,,H200 (1),1,,13,"
    '"void app::<unnamed>::scale<(int)4>(const float *, float *)"\n'
)


def table(text):
    return saved(text.encode(), "table.csv")


def exported(text):
    result = gpuprofile("export", "--format", "csv", table(text))
    assert (result.returncode, result.stderr) == (0, "")
    return list(csv.DictReader(io.StringIO(result.stdout)))


def refusal(path):
    result = gpuprofile("report", path)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


def has(row, **cells):
    return {key: row[key] for key in cells} == cells


def test_nsyss_rows_are_copies_memsets_and_kernels():
    above = "\nProcessing [run.sqlite] with [cuda_gpu_trace.py]... \n"
    below = "\nProcessing [run.sqlite] with [cuda_api_sum.py]... \nTime (%),Name\n99.0,cudaMalloc\n"
    copy, memset, kernel = exported(above + NSYS_HEADER + NSYS_ROWS + below)
    assert has(copy, name="memcpyHtoD", bytes="4194000", to="device", device="1", gpu="H200")
    assert has(memset, type="memset", bytes="", gpu_ns="800")
    assert has(kernel, name="scale", start_ns="4000", gpu_ns="1500", stream="13", regs="32")


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        ("Start (us),Duration (ms),Bytes (KiB)", "1.500,0.0020,4.00", ("1500", "2000", "4096")),
        ("Start(sec),Duration(nsec),Bytes", "0.250001,700,12", ("250001000", "700", "12")),
        ("Start (ns),Duration (ns),Bytes (B)", '"1,000","2,500",3', ("1000", "2500", "3")),
    ],
)
def test_nsyss_units_are_in_its_headings(headings, cells, expected):
    (row,) = exported(f"{headings},Strm,Name\n{cells},7,[CUDA memcpy DtoH]\n")
    assert (row["start_ns"], row["gpu_ns"], row["bytes"]) == expected


@pytest.mark.parametrize(
    ("heading", "cause"), [("Duration", "no known unit"), ("Duration (sec)", "too coarse")]
)
def test_nsyss_table_is_refused_if_its_times_are_in_doubt(heading, cause):
    assert cause in refusal(table(NSYS_HEADER.replace("Duration (ns)", heading) + NSYS_ROWS))


def recorded(name):
    return gzip.decompress((RECORDED / f"ncu_{name}.csv.gz").read_bytes()).decode()


def kernels_of(text):
    result = report(table(text))
    assert result["read_problems"] == []
    return {row["name"]: row for row in result["kernels"]}


def counters_of(kernel):
    return {name: each["value"] for name, each in kernel["counters"].items()}


def test_ncus_raw_page_has_the_bytes_that_the_program_says_it_loaded():
    text = recorded("sum_raw")
    assert "==PROF==" in text
    assert "loaded 134217728 bytes" in text
    (kernel,) = kernels_of(text).values()
    assert counters_of(kernel)["dram__bytes_read.sum"] == pytest.approx(134217728, rel=1e-3)
    assert (kernel["grid"], kernel["block"]) == ([128, 512, 1], [32, 8, 1])


def test_ncus_units_and_pages_all_give_the_same_figures():
    base = kernels_of(recorded("peaks_raw_base"))
    assert len(base) == 5
    for other, least in (("peaks_raw_auto", 1500), ("peaks_details_auto", 12)):
        for name, kernel in kernels_of(recorded(other)).items():
            assert kernel["total_ns"] == pytest.approx(base[name]["total_ns"], abs=5)
            ours, theirs = counters_of(kernel), counters_of(base[name])
            shared = ours.keys() & theirs.keys()
            assert len(shared) >= least
            # Both are rounded to two decimals, in different units.
            for key in shared:
                assert ours[key] == pytest.approx(theirs[key], rel=0.005, abs=0.006), key


@pytest.mark.parametrize("page", ["peaks_raw_auto", "peaks_details_auto"])
def test_ncus_counters_name_each_kernels_limiter(page):
    limiters = {row["kernel"]: row["limiter"] for row in report(table(recorded(page)))["limits"]}
    assert has(limiters, saxpy="memory", long_series="compute", tile_products="compute")


def test_the_page_has_room_for_every_kernel_of_ncus_full_set():
    result = gpuprofile("report", "--html", "page.html", table(recorded("peaks_raw_auto")))
    assert result.returncode == 0, result.stderr
    assert re.search(r'"cut_to_rows": ?null', Path("page.html").read_text())


def test_a_metrics_name_beside_its_label_is_used():
    saxpy = kernels_of(recorded("demo_labelname"))["saxpy"]
    assert counters_of(saxpy)["gpc__cycles_elapsed.max"] == 35_505


def test_launches_that_ncu_did_not_time_keep_their_counts():
    text = recorded("demo_untimed")
    rows = [row for row in csv.reader(io.StringIO(text)) if "smooth" in "".join(row)]
    values = [int(row[-1].replace(",", "")) for row in rows]
    smooth = kernels_of(text)["smooth"]
    assert (smooth["count"], smooth["untimed"]) == (len(values), len(values))
    assert counters_of(smooth) == {"dram__bytes_read.sum": sum(values)}


def test_ncus_details_may_be_sorted():
    header, *rows = recorded("peaks_details_auto").splitlines(keepends=True)
    expected = kernels_of(header + "".join(rows))
    random.Random(1).shuffle(rows)
    assert kernels_of(header + "".join(rows)) == expected


def details(*metrics):
    header = '"ID","Process ID","Kernel Name","Metric Name","Metric Unit","Metric Value"\n'
    return header + "".join('"0","9","k()","{}","{}","{}"\n'.format(*each) for each in metrics)


@pytest.mark.parametrize(
    ("metrics", "expected_ns"),
    [
        ([("gpu__time_duration.sum", "nsecond", "5,312")], 5312),
        ([("Duration", "msecond", "1,234.50")], 1_234_500_000),
        ([("SM [%]", "%", "7,57"), ("Duration", "ns", "5.312")], 5312),
        ([("Duration", "us", "89,86")], 89_860),
    ],
)
def test_ncu_writes_numbers_as_the_locale_has_them(metrics, expected_ns):
    assert kernels_of(details(*metrics))["k"]["total_ns"] == expected_ns


def test_a_later_cell_of_the_raw_page_shows_the_decimal_mark():
    header = '"ID","Process ID","Kernel Name","a.sum","gpu__time_duration.sum"\n"","","","","us"\n'
    kernel = kernels_of(header + '"0","9","k()","5.312","2,50"\n')["k"]
    assert (counters_of(kernel), kernel["total_ns"]) == ({"a.sum": 5312}, 2500)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (details(("Duration", "ns", "5.312")), "may have a decimal mark or a thousands separator"),
        (details(("Duration", "", "12")), "a duration has the unit"),
        ('"ID","Process ID","Kernel Name","gpu__time_duration.sum"\n0,9,k,12\n', "row of units"),
    ],
)
def test_ncus_table_is_refused_if_its_numbers_are_in_doubt(text, cause):
    assert cause in refusal(table(text))


def test_other_output_among_ncus_rows_is_passed_over_and_a_torn_row_is_not():
    text = details(("Duration", "ns", "12"))
    assert list(kernels_of(text + 'done, 3 steps\n"0","NVIDIA H200","0"\n==PROF== Bye\n')) == ["k"]
    assert report(table(text + '"1","9","k()","Dura'))["skipped_lines"] == 1


def test_diff_shows_a_counter_that_changed_between_two_of_ncus_files():
    old, new = (
        saved(details(("Duration", "ns", ns), ("dram__bytes.sum", unit, "2")).encode(), f"{ns}.csv")
        for ns, unit in ((1000, "Kbyte"), (3000, "Mbyte"))
    )
    (change,) = json.loads(gpuprofile("diff", "--json", old, new).stdout)["changes"]
    assert (change["old"]["total_ns"], change["new"]["total_ns"]) == (1000, 3000)
    assert [(each["old"], each["new"]) for each in change["counters"].values()] == [(2e3, 2e6)]


@pytest.mark.parametrize(
    ("name", "start", "expected"),
    [
        ("my run", b"NVIDIA Tegra Profiler Report 1.\n\x0b", "--output . 'my run'`"),
        ("run.qdrep", b"\x01\x02", "Nsight Systems. Convert it with `nsys stats"),
        ("run.qdstrm", b"\x01\x02", "`QdstrmImporter -i run.qdstrm`"),
        ("kernel", b"NVR\0\x02\0", "`ncu --import kernel --csv"),
        ("run.sqlite", b"SQLite format 3\0", "`nsys stats"),
        ("run.nvvp", b"SQLite format 3\0", "`nvprof --import-profile run.nvvp"),
        ("host.xplane.pb", b"\x0a\x01", "JAX or TensorFlow"),
        ("jax.json", b'{"displayTimeUnit":"ns","traceEvents":[]}', "not torch.profiler's"),
        ("t.json", b'$ cat t\n{"deviceProperties": [], "traceEvents": []}', "behind other text"),
        ("nsys.csv", NSYS_HEADER.replace(",Name", "").encode(), "without the column Start"),
        ("sum.csv", b"Time (%),Total Time (ns),Instances,StdDev (ns),Name\n", "summary of nsys"),
        ("trace.txt", NSYS_HEADER.replace(",", "  ").encode(), "nsys's trace as text"),
        ("ncu.txt", b"  Metric Name   Metric Unit Metric Value\n", "ncu's report as text"),
        ("ncu.csv", b'"Process ID","Kernel Name","Invocations","Minimum"\n', "ncu's summary"),
        ("table.txt", b"Name  Self CPU %  Self CPU  # of Calls\n", "export_chrome_trace()"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_its_remedy(name, start, expected):
    assert expected in refusal(saved(start, name))


def test_a_folder_with_only_such_a_file_names_it_too():
    saved(b"NVR\0\x02\0", "sent/kernel.ncu-rep")
    assert "`ncu --import sent/kernel.ncu-rep" in refusal("sent")
