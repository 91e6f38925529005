"""Time each command as a whole process, and the Python API, on invented populations.

python benchmarks/speed.py [TRIAL] [PATIENTS...]
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import textmed
from textmed import sample

FACTS_PER_PATIENT = 100
RUNS = 3


def write_population(path, patients):
    """Each patient gets random events of the sample, on random days, with values spread around its own."""
    rng = random.Random(0)
    with (sample.RECORDS / "events.csv").open() as file:
        events = list(csv.DictReader(file))
    labs = [event for event in events if event["type"] == "lab" and event["value"][0].isdigit()]
    others = [event for event in events if event["type"] != "lab"]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["patient", "sex", "birth_date", "type", "date", "code", "name", "value", "unit"])
        for number in range(patients):
            person = [f"P{number}", rng.choice("FM"), f"{rng.randint(1935, 2005)}-06-15"]
            for event in rng.choices(others, k=5) + rng.choices(labs, k=FACTS_PER_PATIENT - 5):
                day = sample.AS_OF - timedelta(days=rng.randrange(3000))
                value = event["value"] and round(float(event["value"]) * rng.uniform(0.8, 1.2), 1)
                writer.writerow(
                    [*person, event["type"], day, event["code"], event["description"], value, event["unit"]]
                )


def report_command(name, *arguments):
    seconds, megabytes = min(run_once(arguments) for _ in range(RUNS))
    print(f"{name:34} {seconds:7.2f} s {megabytes:6.0f} MB", flush=True)


def run_once(arguments):
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "textmed", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main(trial=sample.TRIALS / "heart-failure.md", *sizes):
    report_command("--help", "--help")
    report_command("parse", "parse", trial)
    for patients in map(int, sizes or (1_000, 10_000, 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            events, database = Path(folder, "events.csv"), Path(folder, "patients.db")
            write_population(events, patients)
            seconds, megabytes = run_once(["load", events, "--db", database])
            print(f"\n{patients:,} patients\n{'load':34} {seconds:7.2f} s {megabytes:6.0f} MB")
            given = [trial, "--records", database, "--as-of", sample.AS_OF]
            report_command("screen", "screen", *given)
            report_command("screen --all --format jsonl", "screen", *given, "--all", "--format", "jsonl")
            report_command("funnel", "funnel", *given)
            (protocol,) = textmed.parse(trial)
            with textmed.open_records(database, as_of=sample.AS_OF) as screener:
                started = time.perf_counter()
                list(screener.screen(protocol, top=100))
                print(f"{'Python: top 100, records open':34} {time.perf_counter() - started:7.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
