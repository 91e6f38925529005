"""Compare TextMed's verdicts with plain SQL, and its verdicts from CSV with those from FHIR.

python benchmarks/agreement/compare.py synthea_2021 [more trials...]

Each protocol here has a .sql file that answers it from the raw tables with explicit code lists. The SQL is
model-written, from the rules for verdicts and the data, without sight of TextMed's parser, vocabulary or
screening code. Exits with 1 on any disagreement that a missing stop date does not explain.
"""

import argparse
import glob
from collections import defaultdict
from datetime import date
from pathlib import Path

import duckdb

import textmed

HERE = Path(__file__).parent
PROTOCOLS = [path.with_suffix(".md") for path in sorted(HERE.glob("*.sql")) if path.stem != "common"]
DATES = (date(2015, 1, 1), date(2021, 3, 31))
TABLES = ("patients", "conditions", "medications", "observations", "procedures", "allergies")

# FHIR says only that these ended, whereas the CSV has them stop on the day that they began.
STOPPED = """
SELECT PATIENT, CODE FROM raw_medications WHERE STOP = START
UNION SELECT PATIENT, CODE FROM raw_allergies WHERE STOP = START
"""


def run_sql(csv: Path, as_of: date) -> tuple[dict, set]:
    """Verdicts by (trial, patient, position), and the (patient, code) pairs with no true stop date."""
    with duckdb.connect() as connection:
        for table in TABLES:
            path = glob.escape(str(csv / f"{table}.csv.gz"))
            connection.read_csv(path, header=True, all_varchar=True).create_view(f"raw_{table}")
        connection.execute("SET VARIABLE as_of = ?", [as_of])
        connection.execute((HERE / "common.sql").read_text())
        verdicts = {
            (protocol.stem, patient, position): verdict
            for protocol in PROTOCOLS
            for patient, *row in connection.sql(protocol.with_suffix(".sql").read_text()).fetchall()
            for position, verdict in enumerate(row)
        }
        return verdicts, set(connection.sql(STOPPED).fetchall())


def run_textmed(trials: list[Path], records: Path, as_of: date) -> dict:
    return {
        (result.trial, result.patient, position): verdict
        for result in textmed.screen(trials, records, as_of=as_of, include_ineligible=True)
        for position, verdict in enumerate(result.verdicts)
    }


def report(title: str, ours: dict, theirs: dict, excused=lambda key: False) -> int:
    """Print how two sets of verdicts differ, with an example of each kind, and count the disagreements."""
    keys = ours.keys() | theirs.keys()
    kinds, stop_dates = defaultdict(list), 0
    for key in sorted(keys):
        if key not in ours or key not in theirs:
            kinds[key[0], "a verdict on one side only"].append(key[1])
        elif ours[key].verdict != theirs[key]:
            if excused(key):
                stop_dates += 1
            else:
                kind = f"{ours[key].criterion.text[:100]}: {ours[key].verdict} against {theirs[key]}"
                kinds[key[0], kind].append(f"{key[1]} ({ours[key].evidence[:200]})")
    wrong = sum(map(len, kinds.values()))
    apart = f", {stop_dates:,} differ by a stop date" if stop_dates else ""
    print(f"{title}: {len(keys) - wrong - stop_dates:,} of {len(keys):,} agree{apart}, {wrong:,} disagree")
    for (trial, kind), examples in kinds.items():
        print(f"  {len(examples):4} {trial}: {kind}\n       {examples[0]}")
    return wrong


def compare(folder: Path, more_trials: list[Path], as_of: date) -> int:
    expected, stopped = run_sql(folder / "csv", as_of)
    csv, fhir = (run_textmed(PROTOCOLS + more_trials, folder / form, as_of) for form in ("csv", "ndjson"))
    names = {protocol.stem for protocol in PROTOCOLS}

    def lacks_stop_date(key: tuple) -> bool:
        # A missing date can leave FHIR in doubt. It cannot excuse a definite answer.
        cited = {(key[1], record.code) for record in fhir[key].records}
        return fhir[key].verdict == "unknown" and bool(cited & stopped)

    return report(
        f"{as_of}, TextMed against SQL", {key: csv[key] for key in csv if key[0] in names}, expected
    ) + report(f"{as_of}, CSV against FHIR", csv, {key: fhir[key].verdict for key in fhir}, lacks_stop_date)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds the same Synthea patients in csv/ and ndjson/")
    parser.add_argument("trials", type=Path, nargs="*", help="further trials, for CSV against FHIR")
    options = parser.parse_args()
    disagreements = sum(compare(options.folder, options.trials, as_of) for as_of in DATES)
    raise SystemExit(1 if disagreements else 0)
