-- Every date becomes a number of days before the screening.
dated_findings AS (
    SELECT
        facts.patient, facts.start, facts.stop, sought.*,
        people.as_of - CAST(facts.start AS DATE) AS begun_by,
        -- An order with no status, or for a few days, is one of a series: its dates are not the drug's.
        is_drug AND (facts.ongoing IS NULL OR facts.stop - facts.earliest_start <= 7) IS TRUE AS is_order,
        CASE WHEN NOT history THEN people.as_of - facts.earliest_start END AS begun_after,
        CASE WHEN has_end THEN people.as_of - facts.stop END AS stopped,
        CASE WHEN has_end THEN facts.ongoing END AS ongoing,
        facts.provisional,
        -- A later record says that the same thing has ended. A week's overlap is a change of dose.
        (MAX(CASE WHEN ends_it OR (has_end AND NOT facts.ongoing AND COALESCE(facts.stop <= people.as_of, TRUE))
            THEN COALESCE(facts.stop, CAST(facts.start AS DATE)) END)
            OVER (PARTITION BY facts.patient, slot, thing) - CAST(facts.start AS DATE) > 7) IS TRUE AS is_superseded,
        people.as_of < people.last_record AS looks_back
    FROM facts
    JOIN sought ON sought.term = facts.term
    JOIN people ON people.patient = facts.patient
    WHERE {terms} AND (below IS NULL OR facts.value < below)
        AND COALESCE(COALESCE(facts.earliest_start, CAST(facts.start AS DATE)) <= people.as_of, TRUE)
),
timed_findings AS (
    SELECT
        *,
        certain AND NOT provisional AND COALESCE(begun_by >= 0, TRUE) AS is_it,
        COALESCE(stopped < 0, ongoing IS NOT FALSE AND NOT is_superseded) AS is_open,
        NOT history AND COALESCE(
            stopped < 0,
            CASE WHEN is_superseded THEN FALSE
                 WHEN ongoing THEN open_days IS NULL OR begun_by <= open_days
                 WHEN ongoing IS NULL THEN begun_by <= unmarked_days END,
            FALSE
        ) AS surely_now,
        COALESCE(
            CASE WHEN history THEN open_days IS NULL
                 WHEN stopped IS NOT NULL THEN stopped <= CASE WHEN is_order AND open_days IS NULL THEN {REFILL_GAP} ELSE 0 END
                 -- It ended at some time before the export, which may be after the screening date.
                 WHEN NOT ongoing THEN looks_back AND COALESCE(begun_by <= open_days, TRUE)
                 ELSE begun_by <= longest_days END,
            TRUE
        ) AS maybe_now
    FROM dated_findings
    WHERE NOT ends_it
),
findings AS (
    SELECT
        patient, slot, word, place, term, start, stop, is_it,
        CASE WHEN (
            CASE rule
                WHEN {NOW} THEN maybe_now
                WHEN {THROUGHOUT} THEN maybe_now
                WHEN {BEGAN_WITHIN} THEN COALESCE(begun_by <= days, TRUE)
                WHEN {PRESENT_WITHIN} THEN COALESCE(begun_by <= days, TRUE) OR COALESCE(
                    stopped <= days,
                    (maybe_now AND longest_days IS NULL) OR (NOT ongoing AND COALESCE(begun_by <= days + open_days, TRUE)),
                    FALSE
                )
                WHEN {BEGAN_BEFORE} THEN (is_order OR COALESCE(begun_after >= days, TRUE))
                ELSE TRUE
            END
        ) THEN {MAYBE} ELSE 0 END
        + CASE WHEN is_it AND (
            CASE rule
                WHEN {EVER} THEN TRUE
                WHEN {OPEN} THEN is_open AND NOT history
                WHEN {NOW} THEN surely_now
                WHEN {NOW_ELSE_ASK} THEN surely_now
                WHEN {THROUGHOUT} THEN surely_now AND begun_by >= days
                WHEN {BEGAN_WITHIN} THEN begun_after <= days
                WHEN {PRESENT_WITHIN} THEN NOT history AND (
                    begun_after <= days OR stopped <= days OR (begun_by <= days AND is_open) OR (surely_now AND ongoing)
                )
                WHEN {BEGAN_BEFORE} THEN begun_by >= days
            END
        ) THEN {SURE} ELSE 0 END
        + CASE WHEN rule = {BEGAN_WITHIN} AND is_it AND NOT history
            AND begun_after IS NULL AND ongoing IS NULL AND begun_by <= days THEN {BILLED} ELSE 0 END
        + CASE WHEN (rule = {BEGAN_WITHIN} AND begun_by > days)
            OR (rule = {THROUGHOUT} AND (is_order OR COALESCE(begun_after >= days, TRUE))) THEN {EARLIER} ELSE 0 END AS flags
    FROM timed_findings
)
