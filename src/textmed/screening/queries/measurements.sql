results AS (
    SELECT
        facts.patient, facts.start, facts.comparator, scales.*,
        people.as_of - CAST(facts.start AS DATE) AS age,
        -- A child's height goes out of date; an adult's does not.
        lasts AND (NOT grows OR CAST(facts.start AS DATE) - people.born_latest > {CHILDHOOD}) AS is_fixed,
        COALESCE(facts.value, grade) * factor + shift AS value,
        facts.range_low * factor + shift AS range_low,
        facts.range_high * factor + shift AS range_high
    FROM facts
    JOIN scales ON scales.term = facts.term
    JOIN people ON people.patient = facts.patient
    WHERE {terms} AND CAST(facts.start AS DATE) <= people.as_of AND COALESCE(facts.value, grade, outcome) IS NOT NULL
),
-- A result is an interval: ">60" is one, and so are two different values at one moment.
latest_results AS (
    SELECT
        results.patient, results.measure, MAX(term) AS term, MAX(results.start) AS start,
        MIN(CASE WHEN is_fixed THEN 0 ELSE age END) AS age,
        MIN(CASE WHEN comparator IN ('<', '<=') THEN -{HUGE} WHEN comparator = '>' THEN value + {NUDGE} ELSE value END) AS low,
        MAX(CASE WHEN comparator IN ('>', '>=') THEN {HUGE} WHEN comparator = '<' THEN value - {NUDGE} ELSE value END) AS high,
        BOOL_AND(converts AND COALESCE(value BETWEEN least_possible AND most_possible, TRUE)) AS is_usable,
        MAX(range_low) AS range_low, MAX(range_high) AS range_high, MAX(factor) AS factor,
        CASE WHEN MIN(outcome) = MAX(outcome) THEN MIN(outcome) END AS outcome
    FROM results
    JOIN (SELECT patient, measure, MAX(start) AS start FROM results GROUP BY patient, measure) AS newest
        ON newest.patient = results.patient AND newest.measure = results.measure AND newest.start = results.start
    GROUP BY results.patient, results.measure
)
