-- What the three protocols share. The raw_* views are Synthea's CSV tables, with every column as text.
-- A condition is TRUE, FALSE or NULL (unknown), so SQL's own three-valued logic combines them.

CREATE MACRO as_of() AS getvariable('as_of');
CREATE MACRO day_of(stamp) AS left(stamp, 10)::DATE;
CREATE MACRO ago(span) AS (as_of() - span::INTERVAL)::DATE;

CREATE TABLE living AS
SELECT Id AS id, GENDER AS sex, date_sub('year', day_of(BIRTHDATE), as_of()) AS age
FROM raw_patients
WHERE day_of(BIRTHDATE) <= as_of() AND (DEATHDATE IS NULL OR day_of(DEATHDATE) > as_of());

-- SNOMED CT and RxNorm codes do not collide in this data, so one table holds both.
CREATE TABLE events AS
SELECT PATIENT AS patient, CODE::BIGINT AS code, day_of(START) AS began, day_of(STOP) AS ended
FROM (
    SELECT PATIENT, CODE, START, STOP FROM raw_conditions
    UNION ALL SELECT PATIENT, CODE, START, STOP FROM raw_medications
    UNION ALL SELECT PATIENT, CODE, START, STOP FROM raw_allergies
    UNION ALL SELECT PATIENT, CODE, START, coalesce(STOP, START) FROM raw_procedures WHERE CODE NOT LIKE '%-%'
)
WHERE day_of(START) <= as_of();

CREATE MACRO ever(who, codes) AS EXISTS (FROM events WHERE patient = who AND code IN codes);
CREATE MACRO began_since(who, codes, since) AS
    EXISTS (FROM events WHERE patient = who AND code IN codes AND began >= since);
CREATE MACRO lasted_until(who, codes, since) AS
    EXISTS (FROM events WHERE patient = who AND code IN codes AND (ended IS NULL OR ended >= since));
CREATE MACRO ongoing(who, codes) AS lasted_until(who, codes, as_of());
-- For a record that may or may not be the thing asked for.
CREATE MACRO perhaps(found) AS if(found, NULL, FALSE);

-- Results of the last 12 months. Several may share the latest moment.
CREATE TABLE latest AS
SELECT PATIENT AS patient, CODE AS code, day_of(DATE) AS taken, VALUE AS answer,
    try_cast(VALUE AS DOUBLE) AS number
FROM raw_observations
WHERE day_of(DATE) BETWEEN ago('12 months') AND as_of()
QUALIFY rank() OVER (PARTITION BY PATIENT, CODE ORDER BY DATE::TIMESTAMPTZ DESC) = 1;

CREATE MACRO agreed(test) AS
    if(count(test) = count(*) AND bool_and(test) = bool_or(test), bool_and(test), NULL);
CREATE MACRO slow(who, loinc, test) AS (SELECT agreed(test) FROM latest WHERE patient = who AND code = loinc);
-- A lab or vital over 90 days old may support a patient, but not reject one.
CREATE MACRO lab_required(who, loinc, test) AS
    slow(who, loinc, test OR perhaps(taken < ago('90 days')));
CREATE MACRO lab_forbidden(who, loinc, test) AS NOT lab_required(who, loinc, NOT test);

CREATE MACRO inclusion(met) AS CASE met WHEN TRUE THEN 'pass' WHEN FALSE THEN 'fail' ELSE 'unknown' END;
CREATE MACRO exclusion(met) AS inclusion(NOT met);
