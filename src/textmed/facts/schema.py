"""The tables of a patient database. docs/database.md explains each column."""

FORMAT_VERSION = 1

TABLE_NAMES = ("patients", "terms", "facts", "links", "metadata")

TABLES = """
CREATE TABLE patients (
    patient INTEGER NOT NULL,
    id VARCHAR NOT NULL,        -- the source's own id
    born_earliest DATE,         -- equal to born_latest unless only the year or month is known
    born_latest DATE,
    sex VARCHAR,                -- 'female', 'male' or NULL
    died DATE,
    deceased BOOLEAN NOT NULL,  -- true with no date where the source gives none
    race VARCHAR,
    ethnicity VARCHAR,
    last_record DATE,
    last_visit DATE             -- most visits are no facts, yet an update must remember them
);

-- Each distinct thing that the sources said, in their own words. Facts point here and not at
-- concepts, so a better vocabulary improves old databases without a reload.
CREATE TABLE terms (
    term INTEGER NOT NULL,
    kind VARCHAR,               -- a RecordKind, or NULL where the source does not say
    system VARCHAR NOT NULL,    -- '' where absent, as are the columns below
    code VARCHAR NOT NULL,
    display VARCHAR NOT NULL,
    unit VARCHAR NOT NULL,
    result VARCHAR NOT NULL     -- a result that is no number: 'Positive', 'Never smoker', 'Class III'
);

-- Sorted by term, so that a screening reads only the row groups of the terms that it asks for.
CREATE TABLE facts (
    patient INTEGER NOT NULL,
    term INTEGER NOT NULL,
    start TIMESTAMP,            -- it had begun by then; NULL when undated
    earliest_start DATE,        -- it began no earlier; NULL for a billing or recording date
    stop DATE,
    ongoing BOOLEAN,            -- what the source says: active, ended (perhaps with no stop), or NULL
    provisional BOOLEAN NOT NULL,
    value DOUBLE,
    comparator VARCHAR,         -- '<', '<=', '>' or '>=' for a result such as ">60"
    range_low DOUBLE,           -- the result's own normal range, in its unit
    range_high DOUBLE,
    record UBIGINT              -- with the patient, names the source record, so that a later copy replaces it
);

-- What each term meant to the vocabulary that `metadata` names: a cache, as JSON.
CREATE TABLE links (
    term INTEGER NOT NULL,
    link VARCHAR NOT NULL
);

CREATE TABLE metadata (
    key VARCHAR NOT NULL,       -- 'textmed_format' or 'linked_with'
    value VARCHAR NOT NULL
);
"""
