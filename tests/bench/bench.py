"""Usage: bench.py BUILD_FOLDER [engine] [scale] [commands]

Each figure is the best of several tries of a whole process; rivals take turns.
"""

import collections
import json
import os
import pathlib
import resource
import subprocess
import sys
import tempfile
import time

HERE = pathlib.Path(__file__).resolve().parent
BUILD = pathlib.Path(sys.argv[1]).resolve()
Timing = collections.namedtuple("Timing", "cpu wall megabytes output")


def once(words):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    # GNU time is small, so the peak that it reports is the program's and not Python's.
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, words)], capture_output=True,
                          check=False)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    return Timing(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall,
                  int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout)


def best(*commands, tries=5):
    rounds = [[once(words) for words in commands] for _ in range(tries)]
    return [Timing(*map(min, zip(*timings))) for timings in zip(*rounds)]


def retrysim(line):
    return [BUILD / "retrysim", *line.replace("BENCH", str(HERE)).split()]


def compare(name, more="--jobs 1"):
    return retrysim(f"compare BENCH/{name}.json --format json {more}")


def rate(timing):
    result = json.loads(timing.output)
    return (result["results"][0]["metrics"] if "results" in result else result)["attempts"] / \
        timing.cpu


def engine():
    for name in ("steady", "crowd", "storm"):
        ours, theirs = best(compare(name), [BUILD / "ns3_yardstick", name])
        print(f"{name}: {rate(ours) / 1e6:.1f}M attempts per CPU second, "
              f"{rate(ours) / rate(theirs):.2f} times ns-3, {ours.megabytes:.1f} MB")
    rich, steady = best(compare("rich"), compare("steady"))
    print(f"rich: {rate(rich) / 1e6:.1f}M, {rate(rich) / rate(steady):.2f} of steady")
    many = "--runs 64 --set scenario.load.for=100s --jobs "
    one, two = best(compare("steady", many + "1"), compare("steady", many + "2"))
    print(f"two cores: {one.wall / two.wall:.2f} times one")


def report(lines, tries):
    for line in lines:
        (timing,) = best(retrysim(line), tries=tries)
        print(f"{timing.cpu * 1000:9.1f} ms CPU {timing.megabytes:7.1f} MB  {line}")


def scale():
    steady = "compare BENCH/steady.json -j 1 --set scenario.load"
    herd = "compare call-chain -p recommended --runs 1 -j 1 --set scenario.load="
    report([steady + ".for=2000s", steady + ".for=20000s",
            "compare dropped-charge -p recommended -j 1 --runs 100000",
            "compare dropped-charge -p recommended -j 1 --runs 1000000",
            steady + '={"clients":100000}', steady + '={"clients":1000000}',
            herd + '{"clients":1000000,"rate":"20000/s","for":"60s"}'], tries=2)


def commands():
    sweep = ("sweep shared-rate-limit -p recommended --vary policy.max_attempts=1..8 "
             "--vary policy.backoff.base=20ms..2s:8")
    report(["list", "schema", "show recommended", "validate built-in", "run dropped-charge",
            *[f"compare {scenario} --format {name}" for scenario in ("dropped-charge", "built-in")
              for name in ("text", "json", "csv", "markdown", "html")],
            "test built-in", "verify recommended", "verify BENCH/three-layers.json",
            "verify BENCH/three-layers.json --set policy.deadline=30s",
            sweep, sweep + " --format json", sweep + " --format html",
            "compare built-in --shard 1/1 -o part", "merge part",
            "run retry-storm", "run retry-storm --log /dev/null",
            "run retry-storm --otlp /dev/null"], tries=3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in (engine, scale, commands):
            if part.__name__ in sys.argv[2:] or len(sys.argv) == 2:
                part()
