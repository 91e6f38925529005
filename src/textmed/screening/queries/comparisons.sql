thresholds AS (
    SELECT
        latest.*, tests.slot, tests.word, tests.place, tests.operator, tests.window_days,
        tests.wanted, tests.sought_outcome,
        CASE WHEN people.as_of - people.born_latest <= {CHILDHOOD} THEN child_reject_days ELSE reject_days END AS reject_days,
        -- 6.5% is 47.5 mmol/mol, which guidelines call 48: between such units a near miss is no miss.
        CASE WHEN ABS(LOG10(latest.factor / tests.factor) - ROUND(LOG10(latest.factor / tests.factor))) > 1e-6
            THEN {ROUNDING} * ABS(threshold)
            -- The default ranges are adults'.
            WHEN people.as_of - people.born_latest <= {CHILDHOOD}
                AND CASE tests.relative_to WHEN {ULN} THEN range_high IS NULL WHEN {LLN} THEN range_low IS NULL END
            THEN {HUGE} END AS slack,
        CASE tests.relative_to
            WHEN {ULN} THEN threshold * COALESCE(
                NULLIF(range_high, 0),
                CASE WHEN is_usable THEN CASE people.sex WHEN 'female' THEN female WHEN 'male' THEN male ELSE anyone END END
            )
            WHEN {LLN} THEN threshold * COALESCE(
                range_low,
                CASE WHEN is_usable THEN CASE people.sex WHEN 'female' THEN female WHEN 'male' THEN male ELSE anyone END END
            )
            ELSE CASE WHEN is_usable THEN threshold END
        END AS line
    FROM latest
    JOIN tests ON tests.measure = latest.measure
    JOIN people ON people.patient = latest.patient
),
outcomes AS (
    SELECT
        *,
        CASE
            WHEN sought_outcome IS NOT NULL THEN outcome = sought_outcome
            WHEN low > line + {TOLERANCE} THEN operator IN ({GREATER}, {AT_LEAST})
            WHEN high < line - {TOLERANCE} THEN operator IN ({LESS}, {AT_MOST})
            WHEN low >= line - {TOLERANCE} AND high <= line + {TOLERANCE} THEN operator IN ({AT_LEAST}, {EQUAL}, {AT_MOST})
            WHEN low >= line - {TOLERANCE} AND operator IN ({AT_LEAST}, {LESS}) THEN operator = {AT_LEAST}
            WHEN high <= line + {TOLERANCE} AND operator IN ({AT_MOST}, {GREATER}) THEN operator = {AT_MOST}
        END AS holds
    FROM thresholds
),
comparisons AS (
    SELECT
        *,
        CASE WHEN age <= window_days AND (holds = wanted OR (age <= reject_days AND COALESCE(ABS(low - line) > slack, TRUE)))
            THEN CASE holds WHEN TRUE THEN {TRUE} WHEN FALSE THEN {FALSE} ELSE 0 END ELSE 0
        END AS flags
    FROM outcomes
)
