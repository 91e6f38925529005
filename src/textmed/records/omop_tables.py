"""What each OMOP table says, as SQL over its rows. The numbers are standard concept ids."""

from collections.abc import Mapping
from dataclasses import dataclass

from textmed.records.readings import DENIALS
from textmed.records.staging import EMERGENCY_VISIT, HOSPITALIZATION, VISIT, sql_list

MACROS = r"""
CREATE MACRO concept_id(text) AS nullif(try_cast(text AS BIGINT), 0);

-- The date is required and the datetime optional, so the date decides where they differ.
CREATE MACRO with_time(day, moment) AS if(day IS NULL OR left(moment, 10) = left(day, 10), moment, day);

-- NULL where the source value is no code, but words.
CREATE MACRO source_system(text, prefix) AS CASE
    WHEN prefix IN ('condition', 'observation')
        AND regexp_full_match(text, '\d{3}(\.?\d\d?)?|[A-Z]\d[\dA-Z](\.?[\dA-Z]{1,4})?') THEN 'icd'
    WHEN prefix = 'procedure' AND regexp_full_match(text, '\d\d\.?\d\d?') THEN 'icd9proc'
    WHEN prefix = 'procedure' AND regexp_full_match(text, '\d{4}[\dFTU]') THEN 'cpt'
    WHEN prefix = 'procedure' AND regexp_full_match(text, '[\dA-Z]{7}')
        AND regexp_matches(text, '^0|\d[A-Z]|[A-Z]\d') THEN 'icd10pcs'
    WHEN prefix = 'drug' AND regexp_full_match(text, '\d{11}') THEN 'ndc'
    WHEN regexp_full_match(text, '\d{1,6}-\d') THEN 'loinc'
    WHEN regexp_full_match(text, '[A-Z]?\d[-.\d]*') THEN '' END;

-- The best name for a row: its standard concept, its source concept, or what the source wrote.
-- Ids from two billion up are a site's own, and an NDC says less than the concept that it maps to.
CREATE MACRO omop_term(standard, origin, id, text, text_system) AS CASE
    WHEN standard.id IS NOT NULL
        THEN {system: standard.vocabulary, code: standard.code, display: standard.name}
    WHEN origin.id < 2000000000 OR (origin.id IS NOT NULL AND id IS NULL)
        THEN {system: origin.vocabulary, code: origin.code, display: origin.name}
    WHEN origin.id IS NOT NULL THEN {system: 'omop', code: id::VARCHAR, display: origin.name}
    WHEN text_system IS NULL THEN {system: 'omop', code: id::VARCHAR, display: text}
    WHEN text_system = 'ndc' AND id IS NOT NULL THEN {system: 'omop', code: id::VARCHAR, display: NULL}
    ELSE {system: text_system, code: text, display: NULL} END;
"""

# The birth datetime is not read: where only the year is known, ETLs fill it with an invented day.
PERSONS = """
SELECT patient AS id,
    concat(year, '-' || lpad(month::VARCHAR, 2, '0')
        || coalesce('-' || lpad(day::VARCHAR, 2, '0'), '')) AS born,
    CASE concept_id(gender_concept_id) WHEN 8507 THEN 'male' WHEN 8532 THEN 'female'
        ELSE gender_source_value END AS sex,
    CASE concept_id(race_concept_id) WHEN 8527 THEN 'white' WHEN 8516 THEN 'black' WHEN 8515 THEN 'asian'
        WHEN 8657 THEN 'american indian' WHEN 8557 THEN 'pacific islander' ELSE race_source_value END AS race,
    CASE concept_id(ethnicity_concept_id) WHEN 38003563 THEN 'hispanic' WHEN 38003564 THEN 'not hispanic'
        ELSE ethnicity_source_value END AS ethnicity
FROM (
    SELECT *, concept_id(year_of_birth) AS year, concept_id(month_of_birth) AS month,
        concept_id(day_of_birth) AS day
    FROM source_rows
)
"""

DEATHS = "SELECT patient AS id, died, true AS deceased FROM source_rows"


@dataclass(frozen=True, slots=True)
class EventTable:
    prefix: str  # Of its concept and source columns.
    began: str  # The stems of its date columns.
    ended: str
    facts: Mapping[str, str]
    columns: tuple[str, ...] = ()  # Further ones that `facts` reads.
    joins: str = ""
    concept: str = "concept_id(concept)"  # The one that the row is about.


# Inpatient visit, emergency room and inpatient visit, inpatient hospital, intensive care.
_IS_INPATIENT = "concept_id(concept) IN (9201, 262, 8717, 32037)"
_IS_EMERGENCY = "concept_id(concept) IN (9203, 8870)"

_STATUS_WORDS = "lower(concat_ws(' ', status.name, condition_status_source_value, stop_reason))"
_IS_PROBLEM_LIST = "concept_id(type) IN (32840, 38000245)"
_IS_BILLED = "concept_id(type) IN (32810, 32821, 32019)"  # Claim, EHR billing record and diagnosis.
# Most ETLs copy the visit's end, or the start, into the end date. Only a later one can be a recovery.
_HAS_RESOLVED = f"""(concept_id(condition_status_concept_id) = 32906
    OR regexp_matches({_STATUS_WORDS}, '\\bresolved')
    OR (final_day(ended) > final_day(began)
        AND ({_IS_PROBLEM_LIST} OR (final_day(ended) > visit_end + 1 AND {_IS_BILLED} IS NOT TRUE))))"""

# The end date is required, so ETLs repeat the start where a prescription has none. A dose that was
# given (32818, 38000179, 38000180) does end on its day.
_HAS_NO_REAL_END = """(ended = began AND final_moment(began) = first_day(began)
    AND verbatim_end_date IS NULL AND concept_id(days_supply) IS NULL
    AND coalesce(concept_id(type), 0) NOT IN (32818, 38000179, 38000180))"""
_IS_VACCINE = "term.system = 'CVX'"

_RESULT_COLUMNS = (
    "value_as_number", "value_as_concept_id", "value_source_value", "unit_concept_id", "unit_source_value",
)  # fmt: skip
_RESULT_JOINS = """LEFT JOIN omop_concepts AS answer ON answer.id = concept_id(value_as_concept_id)
    LEFT JOIN omop_concepts AS measure ON measure.id = concept_id(unit_concept_id)"""
# For an export that comes without its CONCEPT table.
_COMMON_UNITS = {
    8554: "%", 8840: "mg/dL", 8713: "g/dL", 8753: "mmol/L", 8749: "umol/L", 8645: "U/L", 8876: "mm[Hg]",
    9529: "kg", 8582: "cm", 9531: "kg/m2", 8845: "pg/mL", 8842: "ng/mL", 8848: "10*3/uL",
}  # fmt: skip
_UNIT_CASES = " ".join(f"WHEN {concept} THEN '{unit}'" for concept, unit in _COMMON_UNITS.items())
_UNIT = f"""coalesce(if(measure.vocabulary = 'UCUM', measure.code, NULL), unit_source_value,
    CASE concept_id(unit_concept_id) {_UNIT_CASES} END)"""
_ANSWER = """coalesce(answer.name, CASE concept_id(value_as_concept_id)
    WHEN 9191 THEN 'Positive' WHEN 45884084 THEN 'Positive' WHEN 9189 THEN 'Negative'
    WHEN 45878583 THEN 'Negative' END)"""

# These observations only say how their value concept bears on the patient.
_FAMILY_HISTORY_OF = "4167217, 4210989"
_ALLERGY_TO = "439224, 43530807"
_HISTORY_OF = "1340204, 4214956, 4215685"
_ROLE = f"""CASE
    WHEN concept_id(concept) IN ({_FAMILY_HISTORY_OF}) OR standard.name ILIKE 'family history%' THEN 'family'
    WHEN concept_id(concept) IN ({_ALLERGY_TO}) OR standard.name ILIKE 'allergy to%' THEN 'allergy'
    WHEN concept_id(concept) IN ({_HISTORY_OF}) THEN 'history' END"""
_OBSERVED_CONCEPT = f"""CASE WHEN concept_id(concept) IN ({_HISTORY_OF}) THEN concept_id(value_as_concept_id)
    WHEN concept_id(concept) IN ({_FAMILY_HISTORY_OF}, {_ALLERGY_TO})
        THEN coalesce(concept_id(value_as_concept_id), concept_id(concept))
    ELSE concept_id(concept) END"""
_STATED = f"coalesce({_ANSWER}, value_as_string, value_source_value)"
# An ETL that files allergens as bare substances does not say so: it is likely, but not proven.
_IS_BARE_SUBSTANCE = f"""(standard.class IN ('Substance', 'Organism', 'Ingredient')
    AND coalesce({_STATED}, value_as_number) IS NULL)"""
_OBSERVATION_KIND = f"""CASE
    WHEN {_ROLE} = 'history' THEN
        if(answer.domain IN ('Procedure', 'Drug', 'Device'), lower(answer.domain), 'condition')
    WHEN {_ROLE} IS NOT NULL THEN {_ROLE}
    WHEN {_IS_BARE_SUBSTANCE} THEN 'allergy'
    WHEN coalesce({_STATED}, value_as_number) IS NOT NULL OR lower(term.system) = 'loinc' THEN 'measurement'
    ELSE 'condition' END"""

EVENT_TABLES = {
    "visit_occurrence": EventTable(
        "visit",
        "visit_start",
        "visit_end",
        {
            "kind": f"if({_IS_INPATIENT} OR {_IS_EMERGENCY}, 'encounter', '{VISIT}')",
            "code": "NULL",
            "display": f"if({_IS_INPATIENT}, '{HOSPITALIZATION}', '{EMERGENCY_VISIT}')",
            "stop": "final_day(ended)",
        },
    ),
    "condition_occurrence": EventTable(
        "condition",
        "condition_start",
        "condition_end",
        {
            "kind": "'condition'",
            "earliest_start": "NULL",  # The CDM defines this date as the day of recording.
            "stop": f"if({_HAS_RESOLVED}, final_day(ended), NULL)",
            "ongoing": f"if({_HAS_RESOLVED}, false, NULL)",
            "provisional": f"""concept_id(condition_status_concept_id) = 32899
                OR regexp_matches({_STATUS_WORDS}, 'prelim|provisional|suspect|possib|differen|rule.out')""",
            "skipped": f"if(regexp_matches({_STATUS_WORDS}, 'ruled.out|refuted|in.error'), 'refuted', NULL)",
        },
        (
            "visit_occurrence_id",
            "condition_status_concept_id",
            "condition_status_source_value",
            "stop_reason",
        ),
        """LEFT JOIN omop_visits ON visit = try_cast(visit_occurrence_id AS BIGINT)
        LEFT JOIN omop_concepts AS status ON status.id = concept_id(condition_status_concept_id)""",
    ),
    "drug_exposure": EventTable(
        "drug",
        "drug_exposure_start",
        "drug_exposure_end",
        {
            "kind": f"if({_IS_VACCINE}, 'immunization', 'drug')",
            "stop": f"""CASE WHEN {_IS_VACCINE} OR {_HAS_NO_REAL_END} THEN NULL
                WHEN ended IS NOT NULL THEN final_day(ended)
                ELSE final_day(began) + try_cast(concept_id(days_supply) AS USMALLINT)::INTEGER END""",
        },
        ("verbatim_end_date", "days_supply"),
    ),
    "procedure_occurrence": EventTable(
        "procedure",
        "procedure",
        "procedure_end",
        {"kind": "'procedure'", "stop": "stop_if_later(first_day(began), final_day(ended))"},
    ),
    "device_exposure": EventTable(
        "device",
        "device_exposure_start",
        "device_exposure_end",
        {"kind": "'device'", "stop": "final_day(ended)"},
    ),
    "measurement": EventTable(
        "measurement",
        "measurement",
        "measurement_end",
        {
            "kind": "'measurement'",
            "value": "finite(value_as_number)",
            "result": f"if(finite(value_as_number) IS NULL, coalesce({_ANSWER}, value_source_value), NULL)",
            # Many ETLs leave the operator out, and keep ">60" only as the source value.
            "comparator": """CASE concept_id(operator_concept_id) WHEN 4171756 THEN '<' WHEN 4171754 THEN '<='
                WHEN 4172704 THEN '>' WHEN 4171755 THEN '>='
                ELSE nullif(regexp_extract(value_source_value, '^[<>]=?'), '') END""",
            "unit": _UNIT,
            "range_low": "finite(range_low)",
            "range_high": "finite(range_high)",
        },
        (*_RESULT_COLUMNS, "operator_concept_id", "range_low", "range_high"),
        _RESULT_JOINS,
    ),
    "observation": EventTable(
        "observation",
        "observation",
        "observation_end",
        {
            "kind": _OBSERVATION_KIND,
            "earliest_start": f"if({_OBSERVATION_KIND} = 'measurement', first_day(began), NULL)",
            "ongoing": f"if({_ROLE} = 'history', false, NULL)",
            "provisional": _IS_BARE_SUBSTANCE,
            "value": "finite(value_as_number)",
            # A family history's value is the condition, and must not pass for the relationship.
            "result": f"""if(finite(value_as_number) IS NULL
                AND (({_OBSERVATION_KIND}) IS DISTINCT FROM 'family'
                    OR lower({_STATED}) IN {sql_list(sorted(DENIALS))}),
                {_STATED}, NULL)""",
            "unit": _UNIT,
        },
        (*_RESULT_COLUMNS, "value_as_string"),
        _RESULT_JOINS,
        _OBSERVED_CONCEPT,
    ),
}
