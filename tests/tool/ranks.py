"""Writes the logs of a job's ranks."""

from command import end, kernel, lines, process, report, saved

ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
EPOCH_NS = 1_798_196_665_000_000_000
MS = 10**6
JOB_CODES = ("straggler", "missing_rank", "never_arrived", "cut_off")


def steps(compute_ns=MS, count=10, name="gemm", wait=ALL_REDUCE, **keys):
    """Steps of 2 ms: the rank computes, and then waits in a collective until 1.9 ms."""
    for step in range(count):
        start_ns = 2 * MS * step
        yield kernel(name, start_ns, compute_ns, id=2 * step, ranges=["step"], **keys)
        yield kernel(wait, start_ns + compute_ns, 1_900_000 - compute_ns, id=2 * step + 1)


def write_rank(rank, records, size=4, *, ended=True, proc=None, **keys):
    keys = {"rank": rank, "world_size": size, "job": "88", "epoch_ns": EPOCH_NS, **keys}
    proc = proc or f"{keys['job']}-{rank}"
    ending = [end()] if ended else []
    return saved(lines(process(proc, **keys), *records, *ending), f"logs/{proc}.jsonl")


def findings(*logs):
    found = report(*(logs or ["logs"]))["findings"]
    return [each for each in found if each["code"] in JOB_CODES]


def blamed(*logs):
    return [(each["code"], each["rank"]) for each in findings(*logs)]
