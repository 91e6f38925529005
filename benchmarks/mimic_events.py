"""Turn a MIMIC-IV `hosp` folder into a plain CSV of events, such as any hospital could export.

python benchmarks/mimic_events.py mimic-iv/hosp events.csv
"""

import argparse
import glob
from pathlib import Path

from textmed.facts.engine import connect

TABLES = (
    "patients admissions diagnoses_icd d_icd_diagnoses procedures_icd d_icd_procedures labevents d_labitems "
    "prescriptions omr"
)

EVENTS = r"""
SELECT subject_id AS patient, 'sex' AS name, gender AS value FROM patients
UNION ALL BY NAME
SELECT subject_id AS patient, 'birth year' AS name, (anchor_year::INT - anchor_age::INT)::VARCHAR AS value
FROM patients
UNION ALL BY NAME
SELECT subject_id AS patient, 'death date' AS name, dod AS value FROM patients WHERE dod IS NOT NULL
UNION ALL BY NAME
SELECT subject_id AS patient, 'encounter' AS kind, 'Hospitalization' AS name, admittime AS date,
    dischtime AS end_date
FROM admissions
UNION ALL BY NAME
-- Codes are assigned at discharge, and say nothing of onset.
SELECT diagnoses_icd.subject_id AS patient, 'condition' AS kind, dischtime AS date,
    'ICD-' || icd_version || '-CM' AS system, icd_code AS code, long_title AS name
FROM diagnoses_icd JOIN admissions USING (hadm_id) LEFT JOIN d_icd_diagnoses USING (icd_code, icd_version)
UNION ALL BY NAME
SELECT subject_id AS patient, 'procedure' AS kind, chartdate AS date,
    'ICD-' || icd_version || '-PCS' AS system, icd_code AS code, long_title AS name
FROM procedures_icd LEFT JOIN d_icd_procedures USING (icd_code, icd_version)
UNION ALL BY NAME
-- The label alone would pass urine creatinine off as serum creatinine. Where the text of a result
-- was redacted to ___, its number often remains.
SELECT subject_id AS patient, 'measurement' AS kind, charttime AS date,
    if(fluid = 'Blood' OR label ILIKE '%' || fluid || '%', label, label || ', ' || fluid) AS name,
    if(value IS NULL OR value = '___', coalesce(valuenum, value), value) AS value, valueuom AS unit,
    ref_range_lower AS range_low, ref_range_upper AS range_high
FROM labevents JOIN d_labitems USING (itemid)
UNION ALL BY NAME
SELECT subject_id AS patient, 'drug' AS kind, starttime AS start_date, stoptime AS end_date, drug AS name
FROM prescriptions
UNION ALL BY NAME
-- Names such as "Weight (Lbs)" carry the unit.
SELECT subject_id AS patient, 'measurement' AS kind, chartdate AS date,
    if(starts_with(result_name, 'Blood'), result_name, split_part(result_name, ' (', 1)) AS name,
    result_value AS value,
    if(starts_with(result_name, 'Blood'), NULL, lower(regexp_extract(result_name, '\((.*)\)', 1))) AS unit
FROM omr
"""

COLUMNS = "patient, kind, date, start_date, end_date, system, code, name, value, unit, range_low, range_high"


def write_events(hosp: Path, output: Path) -> None:
    with connect() as connection:
        for table in TABLES.split():
            path = next(hosp.glob(f"{table}.csv*"), None)
            if path is None:
                raise SystemExit(f"{hosp}: has no {table}.csv or {table}.csv.gz")
            connection.read_csv(glob.escape(str(path)), header=True, all_varchar=True).create_view(table)
        connection.sql(f"SELECT {COLUMNS} FROM ({EVENTS}) ORDER BY ALL").write_csv(str(output))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosp", type=Path, help="the hosp folder of MIMIC-IV")
    parser.add_argument("output", type=Path, help="the CSV file to write")
    options = parser.parse_args()
    write_events(options.hosp, options.output)
