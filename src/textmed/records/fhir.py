"""FHIR R4 in JSON: bundles, single resources and Bulk Data NDJSON."""

import json
from collections.abc import Iterator, Sequence

import duckdb

from textmed.errors import InputError
from textmed.facts.engine import quoted
from textmed.records.fhir_resources import MACROS, RESOURCES, SHAPE, columns_by_resource_type, finding
from textmed.records.staging import NO_PATIENT, Source, Staging, select_list, sql_list
from textmed.records.systems import OIDS

_LINE_SUFFIXES = (".ndjson", ".jsonl")
_FILES_PER_BATCH = 2_000
_USUAL_DOCUMENT_BYTES = 16 * 2**20
_LARGEST_DOCUMENT_BYTES = 2**30
_MEMORY_PER_DOCUMENT_BYTE = 24


def _codings_from(concept: str, *systems: str, with_display: bool = False) -> str:
    names = [
        system.replace("icd10", "icd-?10").replace("icd9", "icd-?9").removesuffix("cm") for system in systems
    ]
    pattern = "|".join([*names, *(f"{oid}$" for oid, system in OIDS.items() if system in systems)])
    test = f"regexp_matches(c.system, '(?i){pattern}')" + (
        " AND c.display IS NOT NULL" if with_display else ""
    )
    return f"list_filter({concept}.coding, lambda c: c.code IS NOT NULL AND {test})"


def _preferred_coding(concept: str) -> str:
    # A SNOMED code links best by its name, and an ICD code links without one.
    choices = (
        _codings_from(concept, "loinc", "rxnorm", "cvx"),
        _codings_from(concept, "snomed", with_display=True),
        _codings_from(concept, "icd10cm", "icd9cm", "icd10pcs", "icd9proc"),
        _codings_from(concept, "snomed", "cpt", "ndc"),
        f"{concept}.coding",
    )
    best = ", ".join(f"{codings}[1]" for codings in choices)
    return f"CASE WHEN len({concept}.coding) > 1 THEN coalesce({best}) ELSE {concept}.coding[1] END"


_MACROS = r"""
-- The entries of a bundle, the items of an array, or else the resource itself.
CREATE MACRO members(url, resource) AS CASE
    WHEN starts_with(resource, '[') THEN
        list_transform(json_extract(resource, '$[*]'),
            lambda item: {fullUrl: NULL::VARCHAR, resource: item})
    WHEN if(contains(resource, '"Bundle"'), json_extract_string(resource, 'resourceType') = 'Bundle', false)
    THEN from_json(resource, '{"entry": [{"fullUrl": "VARCHAR", "resource": "JSON"}]}').entry
    ELSE [{fullUrl: url, resource: resource}] END;

CREATE MACRO without_history(reference) AS split_part(reference, '/_history/', 1);
CREATE MACRO id_in(reference, type) AS nullif(
    regexp_extract(reference, '^(?:urn:uuid:|urn:oid:|(?:.*/)?' || type || '/)?([^/?#]+)$', 1), '');
CREATE MACRO limit_in_unit(bound, part) AS CASE
    WHEN coalesce(bound.code, bound.unit, part.unit) = part.unit OR bound.unit = part.unit_text
        OR part.unit IS NULL THEN bound.value END;
"""

# One pass turns each resource into narrow rows, one for each component or relative's condition.
_ROWS = f"""
WITH documents AS (
    SELECT $positions[file_index::BIGINT + 1] AS file, unnest(members(NULL::VARCHAR, json)) AS outer_entry
    FROM read_json_objects($paths, format = $format, compression = $compression,
        maximum_object_size = $document_bytes, hive_partitioning = false)
), entries AS (
    SELECT file, unnest(members(outer_entry.fullUrl, outer_entry.resource)) AS entry FROM documents
), resources AS (
    SELECT file, entry.fullUrl AS url, from_json(entry.resource, {quoted(json.dumps(SHAPE))}) AS r
    FROM entries
), statuses AS (
    SELECT *, status_code(r.clinicalStatus) AS clinical, status_code(r.verificationStatus) AS verification,
        coalesce(r.subject, r.patient) AS about
    FROM resources
), mapped AS (
    SELECT file, url, r.resourceType AS type, r.id,
        coalesce(epoch_ms(try_cast(r.meta.lastUpdated AS TIMESTAMPTZ)), r.meta.versionId, 0) AS updated,
        coalesce(about.reference, 'Patient?identifier=' || concat(about.identifier.system, '|')
            || about.identifier.value) AS subject,
        {select_list(columns_by_resource_type())}, len(r.modifierExtension) > 0 AS is_modified, r
    FROM statuses
), whole AS (
    SELECT * EXCLUDE (r, concept), {finding("r", "concept")} AS own,
        CASE type WHEN 'Observation' THEN list_transform(r.component, lambda c: {finding("c", "c.code")}) END
            AS components,
        CASE type WHEN 'FamilyMemberHistory' THEN r.condition END AS conditions,
        coalesce(r.relationship.coding[1].code, r.relationship.text) AS relative,
        CASE WHEN type = 'Condition' AND len(concept.coding) > 1 THEN {_preferred_coding("concept")} END
            AS chosen
    FROM mapped
), listed AS (
    SELECT * EXCLUDE (own, components, conditions, relative, chosen), CASE
        WHEN len(components) > 0 THEN if(own.reading IS NULL, components, list_prepend(own, components))
        WHEN len(conditions) > 0 THEN list_transform(conditions, lambda c: {{concept: c.code,
            reading: relative, comparator: NULL, unit: NULL, unit_text: NULL, normal: NULL}})
        -- An ICD code often says more than the SNOMED code beside it, so each is a fact of the record too.
        WHEN chosen IS NOT NULL THEN list_prepend(own, list_transform(
            list_filter({_codings_from("own.concept", "icd10cm", "icd9cm")},
                lambda c: c.code IS DISTINCT FROM chosen.code),
            lambda c: {{concept: {{coding: [c],
                    text: if(is_framed(chosen.display), chosen.display, own.concept.text)}},
                reading: NULL, comparator: NULL, unit: NULL, unit_text: NULL, normal: NULL}}))
        ELSE [own] END AS parts
    FROM whole
), parted AS (
    SELECT * EXCLUDE (parts), unnest(parts) AS part, generate_subscripts(parts, 1) AS part_number FROM listed
), coded AS (
    SELECT *, contains(coding.system, 'NullFlavor') OR contains(coding.system, 'data-absent') AS is_absent,
        if(is_absent OR (type IN ('Condition', 'Procedure') AND is_framed(part.concept.text)),
            part.concept.text,
            coalesce(coding.display, part.concept.text, part.concept.coding[1].display)) AS name,
        -- The code may be that of the blood test, unless the name says otherwise.
        specimen IS NOT NULL AND other_than_blood(name) IS NULL AS hides_specimen
    FROM (SELECT *, {_preferred_coding("part.concept")} AS coding FROM parted)
)
SELECT file::INTEGER AS file, type, id, updated, part_number::INTEGER AS part_number,
    subject, medication, person, if(id IS NULL OR type IN ('Patient', 'Medication'), url, NULL) AS url,
    skipped, kind, ongoing, provisional OR is_modified AS provisional, onset_from_day, onset_to_day, route,
    coding.system, if(is_absent OR hides_specimen, NULL, coding.code) AS code,
    if(hides_specimen, coalesce(name, coding.code) || ' (' || specimen || ')', name) AS display,
    finite(part.reading) AS value, unless_finite(part.reading) AS result, part.unit,
    if(part.comparator IN ('<', '<=', '>', '>='), part.comparator, NULL) AS comparator,
    coalesce(limit_in_unit(part.normal.low, part), lower_limit(part.normal.text)) AS range_low,
    coalesce(limit_in_unit(part.normal.high, part), upper_limit(part.normal.text)) AS range_high,
    final_moment(coalesce(began_by, began)) AS began_by, first_day(began) AS earliest_start,
    final_moment(noted) AS noted, final_day(ended) AS stop
FROM coded
"""

# Every way in which a reference may name a patient or a medication, and the row that each one finds.
_TARGETS = """
CREATE TABLE fhir_targets AS
SELECT rowid AS target, file, type, url, updated, person, system, code, display,
    coalesce(id, id_in(without_history(url), type)) AS id
FROM fhir_rows WHERE type IN ('Patient', 'Medication');

CREATE TABLE fhir_aliases AS
SELECT target, file, type, coalesce(if(type = 'Patient', id, NULL), concat(code, '|', display)) AS meaning,
    unnest([without_history(url), type || '/' || id, 'urn:uuid:' || id] || list_transform(
        coalesce(person.identifiers, []), lambda identifier: 'Patient?identifier=' || identifier)) AS alias
FROM fhir_targets;

-- A reference means what its own file says. Other files settle it only where they all agree.
CREATE TABLE fhir_references AS
WITH used AS (
    SELECT DISTINCT file, 'Patient' AS type, subject AS reference FROM fhir_rows
    UNION ALL SELECT DISTINCT file, 'Medication', medication FROM fhir_rows
), cleaned AS (
    SELECT *, without_history(replace(reference, '%7C', '|')) AS alias FROM used WHERE reference IS NOT NULL
), near AS (
    SELECT file, type, alias, max(target) AS target FROM fhir_aliases
    GROUP BY ALL HAVING min(meaning) = max(meaning)
), far AS (
    SELECT type, alias, max(target) AS target FROM fhir_aliases
    GROUP BY ALL HAVING min(meaning) = max(meaning)
)
SELECT cleaned.file, cleaned.type, reference, found.system, found.code, found.display, found.person.born,
    coalesce(found.id, relative_id) AS id
FROM (
    SELECT *, if(type = 'Patient', id_in(alias, 'Patient'), id_in(alias, 'Medication')) AS relative_id
    FROM cleaned
) AS cleaned
LEFT JOIN near ON (near.file, near.type, near.alias) = (cleaned.file, cleaned.type, cleaned.alias)
LEFT JOIN far ON (far.type, far.alias) = (cleaned.type, cleaned.alias)
LEFT JOIN far AS by_id ON by_id.alias = cleaned.type || '/' || relative_id
LEFT JOIN fhir_targets AS found ON found.target = coalesce(near.target, far.target, by_id.target);
"""

_PATIENTS = """
SELECT id, record_version(file, updated := updated, position := target) AS version,
    person.born, person.sex, person.died, person.deceased, person.race, person.ethnicity
FROM fhir_targets WHERE type = 'Patient'
"""

_TWO_PEOPLE_WITH_ONE_ID = """
SELECT min(file), max(file) FROM fhir_targets WHERE type = 'Patient' AND id IS NOT NULL AND updated = 0
GROUP BY id
HAVING max(first_day(person.born)) > min(final_day(person.born))
    AND (min(person.sex) <> max(person.sex) OR min(url) <> max(url))
ORDER BY ALL LIMIT 1
"""

_FACTS = f"""
WITH resolved AS (
    SELECT fact.* REPLACE (
            coalesce(drug.system, fact.system) AS system, coalesce(drug.code, fact.code) AS code,
            coalesce(drug.display, fact.display) AS display,
            coalesce(earliest_start, first_day(patient.born) + onset_from_day) AS earliest_start,
            coalesce(began_by, final_day(patient.born) + onset_to_day) AS began_by),
        patient.id AS patient_id, fact.rowid - part_number + 1 AS position
    FROM fhir_rows AS fact
    LEFT JOIN (FROM fhir_references WHERE type = 'Patient') AS patient
        ON patient.file = fact.file AND patient.reference = subject
    LEFT JOIN (FROM fhir_references WHERE type = 'Medication') AS drug
        ON drug.file = fact.file AND drug.reference = medication
    WHERE kind IS NOT NULL
)
SELECT patient_id, if(patient_id IS NULL, '{NO_PATIENT}', skipped) AS skipped,
    kind, system, code, unit, result, value, comparator, range_low, range_high,
    -- The vocabulary tells eye drops from tablets by the name alone.
    if(NOT contains(lower(display), route), display || ' (' || route || ')', display) AS display,
    -- With no id, a record is known by what it says. Its end and status are what may yet change.
    record_key(if(id IS NOT NULL, type || '/' || id, concat_ws('|', type, code, display, earliest_start,
        coalesce(began_by, noted), value, result, medication))) AS record,
    record_version(file, updated := updated, position := position) AS version,
    -- What began "in 2024" had begun by the day of that year on which it was written down.
    if(began_by IS NULL OR (noted::DATE >= earliest_start AND noted::DATE < began_by::DATE), noted, began_by)
        AS start,
    earliest_start, stop, ongoing, provisional
FROM resolved
"""


class FhirReader:
    def __init__(self) -> None:
        self._sources: list[Source] = []

    def claim(self, source: Source) -> bool:
        file = source.file
        is_json = file.suffix in (".json", *_LINE_SUFFIXES)
        if not is_json and file.suffix in ("", ".txt"):
            with file.open_bytes() as stream:
                is_json = b'"resourceType"' in stream.read(4096)
        if is_json:
            self._sources.append(source)
        return is_json

    def read(self, staging: Staging) -> None:
        if not self._sources:
            return
        staging.connection.execute(MACROS + _MACROS)
        done = 0
        for batch in self._batches():
            staging.progress(f"Reading FHIR: {done:,} of {len(self._sources):,} files done")
            _read_batch(staging, batch, "INSERT INTO fhir_rows" if done else "CREATE TABLE fhir_rows AS")
            done += len(batch)
        self._count_unread(staging)
        staging.connection.execute(_TARGETS)
        self._refuse_shared_ids(staging)
        staging.add_patients(_PATIENTS)
        staging.add_facts(_FACTS)
        staging.connection.execute("DROP TABLE fhir_rows")

    def _batches(self) -> Iterator[list[Source]]:
        alike: dict[tuple[bool, bool], list[Source]] = {}
        for source in self._sources:
            alike.setdefault((source.file.suffix in _LINE_SUFFIXES, source.file.is_gzipped), []).append(
                source
            )
        for sources in alike.values():
            for first in range(0, len(sources), _FILES_PER_BATCH):
                yield sources[first : first + _FILES_PER_BATCH]

    def _count_unread(self, staging: Staging) -> None:
        with_resources = {
            file for (file,) in staging.rows("SELECT DISTINCT file FROM fhir_rows WHERE type NOTNULL")
        }
        for source in self._sources:
            if source.position not in with_resources:
                staging.ignore(source, "holds no FHIR resources")
        for resource_type, count in staging.rows(
            f"""SELECT type, count(*) FROM fhir_rows
            WHERE coalesce(type, '') NOT IN {sql_list(list(RESOURCES))}
                AND file IN (SELECT file FROM fhir_rows WHERE type IS NOT NULL)
            GROUP BY type"""
        ):
            reason = f"{resource_type} resources are not read" if resource_type else "not a FHIR resource"
            staging.skipped[reason] += count

    def _refuse_shared_ids(self, staging: Staging) -> None:
        labels = {source.position: source.file.label for source in self._sources}
        for first, second in staging.rows(_TWO_PEOPLE_WITH_ONE_ID):
            cause = f"a patient has the id of a different person in {labels[first]}; give each their own id"
            raise InputError(cause, labels[second])


def _read_batch(staging: Staging, sources: Sequence[Source], statement: str) -> None:
    by_line = sources[0].file.suffix in _LINE_SUFFIXES
    document_bytes = _USUAL_DOCUMENT_BYTES
    while True:
        parameters = {
            "paths": [source.pattern for source in sources],
            "positions": [source.position for source in sources],
            "format": "newline_delimited" if by_line else "unstructured",
            "compression": "gzip" if sources[0].file.is_gzipped else "uncompressed",
            "document_bytes": document_bytes,
        }
        try:
            staging.connection.execute(f"{statement} {_ROWS}", parameters)
            return
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            if "maximum_object_size" in str(error) and document_bytes < _LARGEST_DOCUMENT_BYTES:
                # A bundle is parsed whole, so the largest one sets the memory needed.
                document_bytes *= 4
                staging.allow_extra_memory(document_bytes * _MEMORY_PER_DOCUMENT_BYTE)
            elif by_line and isinstance(error, duckdb.InvalidInputException):
                by_line = False  # It may be indented, in spite of its name.
            else:
                raise _located(error, sources) from error


def _located(error: duckdb.Error, sources: Sequence[Source]) -> Exception:
    """DuckDB names only a byte and a record, so the file is read again to find the line."""
    for source in sources:
        if str(source.file.path.absolute()) not in str(error):
            continue
        label = source.file.label
        if "maximum_object_size" in str(error):
            return InputError("holds a JSON document of over 1 GB; export it as NDJSON", label)
        with source.file.open_text() as text:
            documents = text if source.file.suffix in _LINE_SUFFIXES else [text.read()]
            for lines_above, document in enumerate(documents):
                try:
                    json.loads(document.rstrip() or "null")
                except json.JSONDecodeError as fault:
                    is_cut = fault.pos >= len(fault.doc) or fault.msg.startswith("Unterminated")
                    cause = "it seems to be cut short" if is_cut else fault.msg.lower()
                    place = f"line {lines_above + fault.lineno}, column {fault.colno}"
                    return InputError(f"is not valid JSON: {cause}", label, place)
                except RecursionError:
                    break
        return InputError("is not valid JSON", label)
    return error
