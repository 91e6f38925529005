"""Keep one person from becoming two patients, of whom one would seem to have no diagnoses."""

from dataclasses import dataclass

from textmed.errors import InputError
from textmed.records import event_words as words
from textmed.records.event_layout import Layout, spelling_of
from textmed.records.staging import Staging
from textmed.records.tables import Table

_TABLES = """
CREATE TABLE other_ids (file INTEGER, spelling VARCHAR, other VARCHAR, id VARCHAR);
CREATE TABLE ids_in_tables (spelling VARCHAR, id VARCHAR);
"""

# Zeros that a spreadsheet dropped do not matter, unless they tell two patients apart.
_TRANSLATIONS = """
CREATE OR REPLACE TABLE translations AS
WITH known AS (FROM other_ids WHERE file = $file AND spelling = $spelling)
SELECT patient AS written, coalesce(
    list(DISTINCT id) FILTER (other = patient), list(DISTINCT id) FILTER (id IS NOT NULL)) AS ids
FROM (SELECT DISTINCT patient FROM source_rows WHERE patient IS NOT NULL)
LEFT JOIN known ON ltrim(other, '0') = ltrim(patient, '0') GROUP BY patient
"""
_UNTRANSLATABLE = """
SELECT written, ids IS NULL FROM translations
WHERE len(ids) > 1 OR (ids IS NULL AND written IN (SELECT id FROM other_ids WHERE file = $file))
ORDER BY written LIMIT 1
"""
_BEST_MATCH = """
SELECT spelling FROM other_ids WHERE file = $file AND other IN (SELECT patient FROM source_rows)
GROUP BY spelling ORDER BY count(DISTINCT other) DESC, spelling = $chosen DESC, spelling LIMIT 1
"""
_MATCHES_OTHERS = """
SELECT 1 FROM ids_in_tables WHERE spelling = $spelling AND ltrim(id, '0') IN (
    SELECT ltrim(id, '0') FROM (
        SELECT id FROM ids_in_tables WHERE spelling <> $spelling
        UNION ALL SELECT id FROM staged_patients UNION ALL SELECT id FROM earlier.patients))
LIMIT 1
"""

# Two such ids are two people only if their births or sexes say so.
_SAME_BUT_FOR_ZEROS = r"""
WITH everyone AS (
    SELECT id, born_earliest, born_latest, sex, true AS is_new FROM incoming_patients
    UNION ALL SELECT id, born_earliest, born_latest, sex, false FROM earlier.patients
), numbered AS (
    SELECT id, ltrim(id, '0') AS number, min(born_earliest) AS born_earliest, max(born_latest) AS born_latest,
        min(sex) AS sex, bool_or(is_new) AS is_new
    FROM everyone WHERE regexp_full_match(id, '\d+') GROUP BY id
)
SELECT long.id, short.id FROM numbered AS long JOIN numbered AS short USING (number)
WHERE length(long.id) > length(short.id) AND (long.is_new OR short.is_new)
    AND (long.sex <> short.sex OR long.born_earliest > short.born_latest
        OR short.born_earliest > long.born_latest) IS NOT TRUE
ORDER BY ALL LIMIT 1
"""


@dataclass(frozen=True, slots=True)
class _Seen:
    table: Table
    layout: Layout
    spellings: tuple[str, ...]  # Of `layout.ids`.


def reading_order(layout: Layout) -> tuple[bool, int, bool]:
    """Tables that pair two ids come first, and of those the ones that list patients."""
    rank = words.COLUMNS["patient"].index(spelling_of(layout.ids[0]))
    return len(layout.ids) == 1, rank, "name" in layout.fields or "code" in layout.fields


def id_columns(layout: Layout) -> dict[str, str]:
    """What must be read, besides the patient column, for `Identities.unify`."""
    return {f"id_{number}": column for number, column in enumerate(layout.ids) if number}


class Identities:
    """Joins plain tables that know patients by different columns, through any table that has both."""

    def __init__(self, staging: Staging) -> None:
        self._staging = staging
        self._seen: list[_Seen] = []
        staging.connection.execute(_TABLES)

    def unify(self, table: Table, layout: Layout) -> None:
        """Rewrite the patient column of `source_rows` in the ids of the tables that were read before."""
        current = _Seen(table, layout, tuple(map(spelling_of, layout.ids)))
        cells = ["patient", *(f"regexp_replace({field}, '\\.0$', '')" for field in id_columns(layout))]
        file = table.source.position
        if len(cells) > 1:
            for spelling, cell in zip(current.spellings, cells, strict=True):
                self._staging.rows(
                    f"""INSERT INTO other_ids SELECT DISTINCT ?, ?, {cell}, patient FROM source_rows
                    WHERE patient IS NOT NULL AND {cell} IS NOT NULL""",
                    [file, spelling],
                )
        for earlier in self._seen:
            if len(earlier.spellings) > 1 and self._translate(current, earlier):
                break
        self._staging.rows(
            "INSERT INTO ids_in_tables SELECT DISTINCT ?, patient FROM source_rows WHERE patient IS NOT NULL",
            [current.spellings[0]],
        )
        self._seen.append(current)

    def _translate(self, current: _Seen, pairing: _Seen) -> bool:
        execute = self._staging.connection.execute
        file = {"file": pairing.table.source.position}
        spelling, chosen = current.spellings[0], pairing.spellings[0]
        if spelling not in pairing.spellings:
            matches = execute(_BEST_MATCH, {**file, "chosen": chosen}).fetchall()
            spelling = matches[0][0] if matches else chosen
        if spelling == chosen:
            return False
        execute(_TRANSLATIONS, {**file, "spelling": spelling})
        column, other_file = current.layout.ids[0], pairing.table.source.file.label
        for written, is_unlisted in execute(_UNTRANSLATABLE, file).fetchall():
            fault = (
                "is not listed, yet is another patient's id,"
                if is_unlisted
                else "belongs to several patients"
            )
            cause = f"the {column} {written} {fault} in {other_file}; give both files the column "
            raise current.table.error_at(written, cause + pairing.layout.ids[0])
        execute(
            """UPDATE source_rows SET patient = ids[1] FROM translations
            WHERE written = patient AND ids NOTNULL"""
        )
        execute(
            """UPDATE other_ids SET id = ids[1] FROM translations
            WHERE file = ? AND written = id AND ids NOTNULL""",
            [current.table.source.position],
        )
        return True

    def refuse_strangers(self) -> None:
        """Stop if tables with an id column of their own share no patient with the rest."""
        by_spelling = {seen.spellings[0]: seen for seen in self._seen}
        filled = {name for (name,) in self._staging.rows("SELECT DISTINCT spelling FROM ids_in_tables")}
        for spelling in sorted(filled) if len(filled) > 1 else ():
            if not self._staging.connection.execute(_MATCHES_OTHERS, {"spelling": spelling}).fetchall():
                own, other = by_spelling[spelling], by_spelling[min(filled - {spelling})]
                cause = (
                    f"no {own.layout.ids[0]} here matches a {other.layout.ids[0]} in "
                    f"{other.table.source.file.label}; add a table of patients with both columns, "
                    "or give the columns one name if these are different people"
                )
                raise InputError(cause, own.table.source.file.label)


def ids_that_lost_zeros(staging: Staging) -> str | None:
    """What to tell the user, if this load would have both a patient 00123 and a patient 123."""
    for long, short in staging.rows(_SAME_BUT_FOR_ZEROS):
        return (
            f"the patient ids {long} and {short} differ only in leading zeros, which a spreadsheet may have "
            "dropped; export again, with ids as text"
        )
    return None
