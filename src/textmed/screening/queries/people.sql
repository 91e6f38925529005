people AS (
    SELECT * FROM (
        SELECT patient, id, sex, born_earliest, born_latest, died, deceased, last_record, {as_of} AS as_of
        FROM patients
        WHERE {chosen}
    ) AS dated
    WHERE COALESCE(born_earliest <= as_of, TRUE)
        -- With no date of death, the patient was alive at least until their last record.
        AND COALESCE(died > as_of, NOT deceased OR as_of < last_record, FALSE)
)
