"""What each FHIR R4 resource type says, as SQL over the resource `r`."""

from textmed.records.staging import EMERGENCY_VISIT, HOSPITALIZATION, VISIT

_TEXT = "VARCHAR"
_CODING = {"system": _TEXT, "code": _TEXT, "display": _TEXT}
_CONCEPT = {"coding": [_CODING], "text": _TEXT}
_IDENTIFIER = {"system": _TEXT, "value": _TEXT}
_SUBJECT = {"reference": _TEXT, "identifier": _IDENTIFIER}
_PERIOD = {"start": _TEXT, "end": _TEXT}
_QUANTITY = {"value": "DOUBLE", "unit": _TEXT, "system": _TEXT, "code": _TEXT}
_RANGE = {"low": _QUANTITY, "high": _QUANTITY}
_DOSAGE = [{"route": _CONCEPT, "timing": {"repeat": {"boundsPeriod": _PERIOD, "boundsDuration": _QUANTITY}}}]
_MEDICATION = {"id": _TEXT, "code": _CONCEPT, "ingredient": [{"itemCodeableConcept": _CONCEPT}]}
_FINDING = {
    "code": _CONCEPT,
    "valueQuantity": _QUANTITY | {"value": _TEXT, "comparator": _TEXT},
    "valueCodeableConcept": _CONCEPT,
    "valueString": _TEXT,
    "valueInteger": _TEXT,
    "valueBoolean": "BOOLEAN",
    "valueDateTime": _TEXT,
    "valueRange": {"low": {"value": _TEXT}, "high": {"value": _TEXT}},
    "valueRatio": {"numerator": {"value": _TEXT}, "denominator": {"value": _TEXT}},
    "interpretation": [_CONCEPT],
    "referenceRange": [_RANGE | {"text": _TEXT, "type": {"coding": [{"code": _TEXT}]}}],
}

# The allow-list: nothing else in a resource is ever read.
SHAPE = {
    **dict.fromkeys(("resourceType", "id", "status", "intent", "taken", "issued", "date"), _TEXT),
    **dict.fromkeys(("onsetDateTime", "onsetString", "recordedDate", "assertedDate", "dateAsserted"), _TEXT),
    **dict.fromkeys(("abatementDateTime", "abatementString", "effectiveDateTime", "effectiveInstant"), _TEXT),
    **dict.fromkeys(("performedDateTime", "performedString", "occurrenceDateTime", "recorded"), _TEXT),
    **dict.fromkeys(("authoredOn", "whenHandedOver", "whenPrepared"), _TEXT),
    **dict.fromkeys(("birthDate", "gender", "deceasedDateTime"), _TEXT),
    **dict.fromkeys(("onsetPeriod", "abatementPeriod", "effectivePeriod", "performedPeriod"), _PERIOD),
    **dict.fromkeys(("doNotPerform", "deceasedBoolean", "reportedBoolean", "notDone", "notGiven"), "BOOLEAN"),
    **dict.fromkeys(("clinicalStatus", "verificationStatus"), "JSON"),  # A bare code before R4.
    "relationship": _CONCEPT,
    **dict.fromkeys(("abatementAge", "daysSupply", "onsetAge"), _QUANTITY),
    **dict.fromkeys(("medicationCodeableConcept", "vaccineCode", "type"), _CONCEPT),
    **dict.fromkeys(("subject", "patient"), _SUBJECT),
    **dict.fromkeys(("dosage", "dosageInstruction"), _DOSAGE),
    **_FINDING,
    **_MEDICATION,
    "meta": {"lastUpdated": _TEXT, "versionId": "BIGINT"},
    "identifier": [_IDENTIFIER],
    "component": [_FINDING],
    "contained": [_MEDICATION],
    "condition": [{"code": _CONCEPT}],
    "reaction": [{"substance": _CONCEPT}],
    "deviceName": [{"name": _TEXT}],
    "class": {"code": _TEXT},
    "period": _PERIOD,
    "onsetRange": _RANGE,
    "medicationReference": {"reference": _TEXT, "display": _TEXT},
    "reportedReference": {"type": _TEXT},
    "dispenseRequest": {
        "validityPeriod": _PERIOD,
        "expectedSupplyDuration": _QUANTITY,
        "numberOfRepeatsAllowed": "INTEGER",
    },
    "modifierExtension": [{"url": _TEXT}],
    "focus": [{"reference": _TEXT}],
    "specimen": {"display": _TEXT},
    "extension": [
        {
            "url": _TEXT,
            "valueCode": _TEXT,
            "extension": [{"url": _TEXT, "valueString": _TEXT, "valueCoding": _CODING}],
        }
    ],
}

MACROS = r"""
CREATE MACRO status_code(status) AS
    lower(coalesce(json_extract_string(status, '$.coding[0].code'), json_extract_string(status, '$.text'),
        json_extract_string(status, '$')));
CREATE MACRO concept_text(concept) AS
    coalesce(concept.coding[1].display, concept.text, concept.coding[1].code);
CREATE MACRO named(text) AS
    {coding: NULL::STRUCT(system VARCHAR, code VARCHAR, display VARCHAR)[], text: text};
CREATE MACRO if_dated(text) AS CASE WHEN regexp_matches(text, '^\d{4}(-\d\d(-\d\d)?)?$') THEN text END;
CREATE MACRO unit_of(quantity) AS
    if(quantity.system = 'http://unitsofmeasure.org', coalesce(quantity.code, quantity.unit),
        coalesce(quantity.unit, quantity.code));

CREATE MACRO days_in_unit(quantity) AS CASE left(lower(coalesce(quantity.code, quantity.unit, 'd')), 2)
    WHEN 'd' THEN 1 WHEN 'da' THEN 1 WHEN 'wk' THEN 7 WHEN 'we' THEN 7 WHEN 'mo' THEN 30.4375
    WHEN 'a' THEN 365.25 WHEN 'ye' THEN 365.25 WHEN 'yr' THEN 365.25 END;
CREATE MACRO days_in(quantity, more := 0) AS
    try_cast((quantity.value + more) * days_in_unit(quantity) AS USMALLINT)::INTEGER;

CREATE MACRO medication_concept(medication) AS coalesce(medication.code, named(nullif(array_to_string(
    list_transform(medication.ingredient, lambda item: concept_text(item.itemCodeableConcept)), ' / '), '')));
CREATE MACRO dosage_start(dosages) AS
    list_min(list_transform(dosages, lambda dosage: dosage.timing.repeat.boundsPeriod.start));
-- A course has ended only when every one of its steps has.
CREATE MACRO latest_if_all_known(ends) AS CASE WHEN list_count(ends) = len(ends) THEN list_max(ends) END;
CREATE MACRO dosage_end(dosages, began) AS coalesce(
    latest_if_all_known(list_transform(dosages, lambda dosage: dosage.timing.repeat.boundsPeriod.end)),
    CASE WHEN len(dosages) = 1
        THEN (final_day(began) + days_in(dosages[1].timing.repeat.boundsDuration))::VARCHAR END);
CREATE MACRO route_name(route) AS coalesce(route.coding[1].display, route.text, CASE route.coding[1].code
    WHEN '54485002' THEN 'ophthalmic' WHEN '10547007' THEN 'otic' WHEN '46713006' THEN 'nasal'
    WHEN '6064005' THEN 'topical' WHEN '447694001' THEN 'inhaled' WHEN '26643006' THEN 'oral' END);
CREATE MACRO if_all_alike(items) AS CASE WHEN list_unique(items) = 1 THEN list_any_value(items) END;
CREATE MACRO route_of(dosages) AS if_all_alike(list_transform(dosages,
    lambda dosage: regexp_replace(lower(route_name(dosage.route)), ' (route|use)\b.*', '')));

-- Only the word for the fluid is kept, since a specimen's label may name the patient.
CREATE MACRO other_than_blood(text) AS nullif(regexp_extract(lower(text),
    '\b(urine|csf|cerebrospinal fluid|stool|f[ae]+ces|saliva|sputum|sweat|semen|ascites|dialysate|drain'
    || '|bone marrow|cord blood|((pleural|peritoneal|ascitic|synovial|pericardial|amniotic) )?fluid)\b'), '');
-- Words that change what a code means, as in "Family history of stroke" beside the code for a stroke.
CREATE MACRO is_framed(text) AS regexp_matches(text,
    '(?i)^\s*(((family|personal|past|past \w+|maternal|paternal) )?(history|hx)\b|(fhx?|h/o|s/p|status post'
    || '|old|prior|previous|suspected|suspicion of|possible|probable|rule out|r/o|concern for)\b)');
CREATE MACRO is_denied(text) AS
    regexp_matches(text, '(?i)^\s*(no (history|hx|evidence)|denies|negative for)\b|\bruled out\b');

CREATE MACRO us_core(extensions, name) AS
    list_filter(extensions, lambda extension: ends_with(extension.url, '/us-core-' || name))[1];
CREATE MACRO category_of(extension) AS coalesce(
    list_filter(extension.extension, lambda part: part.url = 'ombCategory')[1].valueCoding.display,
    list_filter(extension.extension, lambda part: part.url = 'text')[1].valueString);
-- Where the two differ, neither may rule the patient out.
CREATE MACRO agreed_sex(gender, birth_sex) AS
    CASE WHEN gender IS NULL OR birth_sex IS NULL OR gender = birth_sex THEN coalesce(gender, birth_sex) END;
"""

_STATE = {
    "concept": "r.code",
    "skipped": "CASE WHEN verification IN ('refuted', 'entered-in-error') THEN verification END",
    "began": "coalesce(r.onsetDateTime, r.onsetPeriod.start, if_dated(r.onsetString))",
    "began_by": "r.onsetPeriod.end",
    "noted": "coalesce(r.recordedDate, r.assertedDate)",
    # An abatement beside a relapse is that of the earlier bout.
    "ended": """CASE WHEN coalesce(clinical, '') NOT IN ('recurrence', 'relapse') THEN
        coalesce(r.abatementDateTime, r.abatementPeriod.end, r.abatementPeriod.start,
            if_dated(r.abatementString)) END""",
    "ongoing": """CASE WHEN clinical IN ('active', 'recurrence', 'relapse') THEN true
        WHEN clinical IN ('inactive', 'remission', 'resolved') OR r.abatementAge IS NOT NULL
            OR coalesce(r.abatementDateTime, r.abatementString, r.abatementPeriod.end) IS NOT NULL
        THEN false
        -- Or what began "10 years ago" would count as an event that was billed on the day of recording.
        WHEN r.onsetString IS NOT NULL AND if_dated(r.onsetString) IS NULL THEN true END""",
    "provisional": """verification IN ('provisional', 'differential', 'unconfirmed')
        OR is_denied(r.code.text)""",
    "onset_from_day": "days_in(coalesce(r.onsetAge, r.onsetRange.low))",
    "onset_to_day": "days_in(coalesce(r.onsetAge, r.onsetRange.high), more := 1)",
}

_DRUG = {
    "kind": "'drug'",
    "concept": """coalesce(r.medicationCodeableConcept,
        list_transform(
            list_filter(r.contained, lambda item: '#' || item.id = r.medicationReference.reference),
            lambda item: medication_concept(item))[1],
        named(r.medicationReference.display))""",
    "medication": "r.medicationReference.reference",
    "route": "route_of(coalesce(r.dosageInstruction, r.dosage))",
    "provisional": "r.status IN ('on-hold', 'unknown')",  # Neither surely taken nor surely ended.
}
_EFFECTIVE = "coalesce(r.effectiveDateTime, r.effectiveInstant, r.effectivePeriod.start)"
_TAKING = """CASE WHEN r.status IN ('active', 'in-progress') THEN true
    WHEN r.status IN ('completed', 'stopped', 'ended') THEN false END"""
_ORDERED = "coalesce(dosage_start(r.dosageInstruction), r.dispenseRequest.validityPeriod.start, r.authoredOn)"
# Orders often stay "active" long after their only supply has run out.
_SUPPLY_END = f"""CASE WHEN r.status = 'active' AND coalesce(r.dispenseRequest.numberOfRepeatsAllowed, 0) = 0
    THEN (final_day({_ORDERED}) + days_in(r.dispenseRequest.expectedSupplyDuration))::VARCHAR END"""
_DOSAGE_END = f"dosage_end(r.dosageInstruction, {_ORDERED})"
_HANDED_OVER = "coalesce(r.whenHandedOver, r.whenPrepared)"
_PERFORMED = "coalesce(r.performedDateTime, r.performedPeriod.start, if_dated(r.performedString))"
_IS_INPATIENT = "upper(r.class.code) IN ('IMP', 'ACUTE', 'NONAC', 'INPATIENT')"
_IS_EMERGENCY = "upper(r.class.code) IN ('EMER', 'EMERGENCY')"


def _skip_status(*statuses: str, also: str = "") -> str:
    listed = ", ".join(f"'{status}'" for status in ("entered-in-error", *statuses))
    return f"CASE WHEN r.status IN ({listed}) THEN r.status {also} END"


_NOT_DONE = "WHEN r.notDone OR r.notGiven THEN 'not-done'"

# `began` is an onset, `began_by` the end of a vague one, and `noted` only the day of writing.
RESOURCES: dict[str, dict[str, str]] = {
    "Condition": {**_STATE, "kind": "'condition'"},
    "AllergyIntolerance": {
        **_STATE,
        "kind": "'allergy'",
        "concept": "coalesce(r.code, r.reaction[1].substance)",
    },
    "Observation": {
        "kind": "'measurement'",
        "concept": "r.code",
        "skipped": _skip_status(
            "cancelled",
            also="""WHEN len(list_filter(r.focus,
                lambda focus: (focus.reference = about.reference) IS NOT TRUE)) > 0
            THEN 'not about the patient'""",
        ),
        "specimen": "other_than_blood(r.specimen.display)",
        "began": f"coalesce({_EFFECTIVE}, r.effectivePeriod.end)",
        "noted": "r.issued",
    },
    "MedicationRequest": {
        **_DRUG,
        # US Core files what patients say that they take as a reported plan.
        "skipped": _skip_status(
            "draft",
            "cancelled",
            also="""WHEN r.doNotPerform THEN 'do-not-perform'
            WHEN r.intent IN ('proposal', 'plan', 'option')
                AND NOT coalesce(r.reportedBoolean, r.reportedReference IS NOT NULL) THEN 'planned'""",
        ),
        "began": _ORDERED,
        "ended": f"coalesce({_DOSAGE_END}, {_SUPPLY_END}, r.dispenseRequest.validityPeriod.end)",
        "ongoing": f"if({_SUPPLY_END} IS NULL OR {_DOSAGE_END} IS NOT NULL, {_TAKING}, NULL)",
    },
    "MedicationStatement": {
        **_DRUG,
        "skipped": _skip_status("intended", "not-taken", "draft", also="WHEN r.taken = 'n' THEN 'not-taken'"),
        "began": f"coalesce({_EFFECTIVE}, dosage_start(r.dosage))",
        "noted": "r.dateAsserted",
        "ended": f"coalesce(r.effectivePeriod.end, dosage_end(r.dosage, {_EFFECTIVE}))",
        "ongoing": _TAKING,
    },
    "MedicationAdministration": {
        **_DRUG,
        "skipped": _skip_status("not-done", also=_NOT_DONE),
        "began": _EFFECTIVE,
        "ended": "coalesce(r.effectivePeriod.end, if(r.status = 'in-progress', NULL, r.effectiveDateTime))",
        "ongoing": _TAKING,
    },
    "MedicationDispense": {
        **_DRUG,
        "skipped": _skip_status("preparation", "in-progress", "cancelled", "on-hold", "stopped", "declined"),
        "began": _HANDED_OVER,
        "ended": f"(final_day({_HANDED_OVER}) + days_in(r.daysSupply))::VARCHAR",
    },
    "Procedure": {
        "kind": "'procedure'",
        "concept": "r.code",
        "skipped": _skip_status("not-done", "preparation", also=_NOT_DONE),
        "began": _PERFORMED,
        "noted": "r.performedPeriod.end",
        "ended": f"stop_if_later(first_day({_PERFORMED}), final_day(r.performedPeriod.end))::VARCHAR",
        "ongoing": "CASE WHEN r.status = 'in-progress' THEN true END",
    },
    "Immunization": {
        "kind": "'immunization'",
        "concept": "r.vaccineCode",
        "skipped": _skip_status("not-done", also=_NOT_DONE),
        "began": "coalesce(r.occurrenceDateTime, r.date)",
        "noted": "r.recorded",
    },
    "Device": {
        "kind": "'device'",
        "concept": "coalesce(r.type, named(r.deviceName[1].name))",
        "skipped": _skip_status(),
        "ongoing": "CASE r.status WHEN 'active' THEN true WHEN 'inactive' THEN false END",
    },
    "FamilyMemberHistory": {
        "kind": "'family'",
        "skipped": _skip_status(
            also="WHEN coalesce(len(r.condition), 0) = 0 THEN 'relative with no condition'"
        ),
        "noted": "r.date",
    },
    "Encounter": {
        "kind": f"if({_IS_INPATIENT} OR {_IS_EMERGENCY}, 'encounter', '{VISIT}')",
        "concept": f"named(if({_IS_INPATIENT}, '{HOSPITALIZATION}', '{EMERGENCY_VISIT}'))",
        "skipped": _skip_status("planned", "cancelled"),
        "began": "r.period.start",
        "ended": "r.period.end",
        "ongoing": "CASE r.status WHEN 'in-progress' THEN true WHEN 'finished' THEN false END",
    },
    # These two are no facts, but other resources refer to them.
    "Medication": {"concept": "medication_concept(r)"},
    "Patient": {
        "person": """{
            born: r.birthDate, died: r.deceasedDateTime,
            deceased: coalesce(r.deceasedBoolean, r.deceasedDateTime IS NOT NULL),
            sex: agreed_sex(standard_sex(r.gender), standard_sex(us_core(r.extension, 'birthsex').valueCode)),
            race: category_of(us_core(r.extension, 'race')),
            ethnicity: category_of(us_core(r.extension, 'ethnicity')),
            identifiers: list_transform(r.identifier, lambda id: concat(id.system, '|', id.value))}""",
    },
}


def columns_by_resource_type() -> dict[str, str]:
    """One expression for each column, so that a single pass reads resources of every type."""
    branches: dict[str, str] = {}
    for resource_type, columns in RESOURCES.items():
        for name, expression in columns.items():
            branches[name] = f"{branches.get(name, '')} WHEN '{resource_type}' THEN {expression}"
    return {name: f"CASE r.resourceType {whens} END" for name, whens in branches.items()}


def finding(part: str, concept: str) -> str:
    """The code and result of an observation, or of one of its components."""
    return f"""{{
        concept: {concept},
        reading: coalesce({part}.valueQuantity.value, {part}.valueInteger, {part}.valueString,
            concept_text({part}.valueCodeableConcept), left({part}.valueDateTime, 10),
            CASE {part}.valueBoolean WHEN true THEN 'Yes' WHEN false THEN 'No' END,
            {part}.valueRange.low.value || '-' || {part}.valueRange.high.value,
            {part}.valueRatio.numerator.value || ':' || {part}.valueRatio.denominator.value,
            concept_text({part}.interpretation[1])),
        comparator: {part}.valueQuantity.comparator,
        unit: unit_of({part}.valueQuantity),
        unit_text: {part}.valueQuantity.unit,
        normal: list_filter({part}.referenceRange,
            lambda limits: coalesce(limits.type.coding[1].code, 'normal') = 'normal')[1]}}"""
