"""Compare TextMed's verdicts with plain SQL, and its verdicts from CSV with those from FHIR.

python benchmarks/agreement/compare.py synthea_2021 [more trials...]

Each protocol here has a .sql file that answers it from the raw tables with explicit code lists. The SQL is
model-written, from the rules for verdicts and the data, without sight of TextMed's parser, vocabulary or
screening code. Exits with 1 if one side passes what the other fails.
"""

import argparse
import glob
from collections import Counter
from datetime import date
from pathlib import Path

import duckdb

import textmed

HERE = Path(__file__).parent
PROTOCOLS = [path.with_suffix(".md") for path in sorted(HERE.glob("*.sql")) if path.stem != "common"]
DATES = (date(2015, 1, 1), date(2021, 3, 31))
TABLES = ("patients", "conditions", "medications", "observations", "procedures", "allergies")
# Rules that the SQL does not apply, by the words that they leave in the evidence.
FURTHER_RULES = {
    ", from ": "TextMed derives the value",
    "recheck": "TextMed asks for a recheck (a child's BMI)",
    "too close to call": "TextMed allows for rounding across units",
    "may be this": "TextMed doubts a broader record",
}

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


def report(title: str, ours: dict, theirs: dict, explain) -> int:
    """Print how two sets of verdicts differ, and count those that contradict each other."""
    reasons = Counter(
        "on one side only"
        if key not in ours or key not in theirs
        else "agree"
        if ours[key].verdict == theirs[key]
        else explain(key)
        or ("known to one only" if "unknown" in (ours[key].verdict, theirs[key]) else "contradict")
        for key in ours.keys() | theirs.keys()
    )
    print(f"{title}: {reasons.total():,} verdicts")
    for reason, count in reasons.most_common():
        print(f"  {count:8,} {reason}")
    return reasons["contradict"] + reasons["on one side only"]


def compare(folder: Path, more_trials: list[Path], as_of: date) -> int:
    expected, stopped = run_sql(folder / "csv", as_of)
    csv, fhir = (run_textmed(PROTOCOLS + more_trials, folder / form, as_of) for form in ("csv", "ndjson"))
    names = {protocol.stem for protocol in PROTOCOLS}

    def stop_date(key: tuple) -> str | None:
        # A missing date can leave FHIR in doubt. It cannot excuse a definite answer.
        cited = {(key[1], record.code) for record in fhir[key].records}
        return "FHIR lacks the stop date" if fhir[key].verdict == "unknown" and cited & stopped else None

    def further_rule(key: tuple) -> str | None:
        if "unknown" not in (csv[key].verdict, expected[key]):
            return None
        return next((rule for sign, rule in FURTHER_RULES.items() if sign in csv[key].evidence), None)

    ours = {key: csv[key] for key in csv if key[0] in names}
    from_fhir = {key: fhir[key].verdict for key in fhir}
    contradictions = report(f"{as_of}, TextMed against SQL", ours, expected, further_rule)
    return contradictions + report(f"{as_of}, CSV against FHIR", csv, from_fhir, stop_date)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds the same Synthea patients in csv/ and ndjson/")
    parser.add_argument("trials", type=Path, nargs="*", help="further trials, for CSV against FHIR")
    options = parser.parse_args()
    disagreements = sum(compare(options.folder, options.trials, as_of) for as_of in DATES)
    raise SystemExit(1 if disagreements else 0)
