"""Compile the conditions on diagnoses, drugs, procedures and allergies. See queries/findings.sql."""

from enum import IntEnum, IntFlag, auto

from textmed.logic.tree import Has, Role, Tense
from textmed.screening import sql
from textmed.screening.charts import Charts, Match
from textmed.screening.settings import Settings
from textmed.vocabulary import Concept, Course, Kind, RecordKind
from textmed.vocabulary.landmarks import CANCER, DIALYSIS, PREGNANCY


class Flag(IntFlag):
    MAYBE = auto()  # A record might satisfy the condition.
    SURE = auto()
    BILLED = auto()  # An event was billed in the window, with no date of onset.
    EARLIER = auto()  # A record reaches back before the window.


class Rule(IntEnum):
    """What a record's dates must show."""

    EVER = auto()
    OPEN = auto()
    NOW = auto()
    NOW_ELSE_ASK = auto()
    BEGAN_WITHIN = auto()
    PRESENT_WITHIN = auto()
    BEGAN_BEFORE = auto()
    THROUGHOUT = auto()


# How long a record with no end and no status proves that it is still so.
_PRESCRIPTION_DAYS = 365
_DIAGNOSIS_DAYS = 730
# A long-term drug whose last order ran out this recently may well go on, as after a discharge.
_REFILL_GAP_DAYS = 30
# Problem lists keep a cancer long after it is cured.
_CANCER_DAYS = 730
# Dialysis and chemotherapy are recorded a session at a time.
_SESSION_DAYS, _LONGEST_PAUSE_DAYS = 30, 365
_A_LIFETIME = 130 * 365
_ONE_DAY_RECORDS = (RecordKind.PROCEDURE, RecordKind.IMMUNIZATION)
_COLUMNS = dict.fromkeys(("term", "slot", "word"), "INTEGER") | {"place": "BIGINT"}
_COLUMNS |= dict.fromkeys(("rule", "days", "open_days", "unmarked_days", "longest_days"), "INTEGER")
_COLUMNS |= dict.fromkeys(("certain", "history", "has_end", "is_drug", "ends_it"), "BOOLEAN")
_COLUMNS |= {"below": "DOUBLE", "thing": "INTEGER"}


class Findings:
    def __init__(self, conditions: list[Has], charts: Charts, settings: Settings) -> None:
        self.slots = {has: slot for slot, has in enumerate(conditions)}
        self._charts = charts
        self._settings = settings
        self._things: dict[object, int] = {}

    def queries(self) -> list[str]:
        rows = [
            self._row(has, slot, match)
            for has, slot in self.slots.items()
            for match in self._charts.matches(has)
        ]
        names = {member.name: member.value for members in (Rule, Flag) for member in members}
        terms = sql.among("facts.term", (int(row[0] or 0) for row in rows))
        return [
            sql.constant_table("sought", _COLUMNS, rows),
            sql.template("findings").format_map(names | {"terms": terms, "REFILL_GAP": _REFILL_GAP_DAYS}),
            sql.gathered("found", "findings", len(self.slots)),
        ]

    def truth(self, has: Has, wanted: bool) -> str:
        maybe, sure, billed, earlier = (sql.has_flag("found", self.slots[has], flag) for flag in Flag)
        if has.tense is Tense.WITHIN:
            # A code for an old stroke is copied from visit to visit; only its first use dates it.
            sure = f"{sure} OR ({billed} AND NOT {earlier})"
        elif has.tense is Tense.THROUGHOUT:
            maybe = f"({maybe} AND {earlier})"  # Refills may add up to the period.
        if self._charts.why_silence_says_nothing(has, wanted) is None:
            return sql.three_valued(sure, f"NOT {maybe}")
        sex = self._charts.concept(has.concept.id).sex if has.role is Role.PATIENT else None
        return sql.three_valued(sure, f"NOT {maybe} AND people.sex <> '{sex}'" if sex else "FALSE")

    def _row(self, has: Has, slot: int, match: Match) -> list[sql.Cell]:
        concept, link = match.concept, match.term.link
        has_end = link.kind not in _ONE_DAY_RECORDS
        open_days, unmarked_days, longest_days = self._how_long_current(concept, has_end)
        if has.tense is Tense.WITHIN and self._charts.concept(has.concept.id).course is Course.EVENT:
            open_days = open_days or 0  # Epilepsy on the problem list does not date a seizure.
        rule = _rule(has, concept, link.history)
        if link.kind is RecordKind.MEASUREMENT and (match.below is not None or concept.id == PREGNANCY):
            # An old low value suggests nothing.
            rule, longest_days = Rule.NOW, self._settings.measurement_days
        return [
            match.term.term,
            slot,
            *sql.slot_place(slot),
            rule,
            self._settings.days_in(has.period) if has.period else None,
            open_days,
            unmarked_days,
            longest_days,
            match.certain,
            link.history and concept.kind is not Kind.DEVICE,
            has_end,
            has_end and concept.kind is Kind.DRUG and has.role is Role.PATIENT,
            match.ends_it,
            match.below,
            self._things.setdefault(_thing(match, has), len(self._things)),
        ]

    def _how_long_current(self, concept: Concept, has_end: bool) -> tuple[int | None, int | None, int | None]:
        """In days: surely if marked active, surely if unmarked, and at the longest. None is for ever."""
        if concept.kind is Kind.DEVICE:
            return None, _A_LIFETIME, None
        if not has_end:
            if concept.course is Course.EVENT or concept.kind is Kind.DRUG:
                return 0, 0, concept.usual_days or _SESSION_DAYS
            # Dialysis usually goes on, and at another centre.
            may_last = DIALYSIS in self._charts.vocabulary.ancestors(concept.id)
            return _SESSION_DAYS, _SESSION_DAYS, _A_LIFETIME if may_last else _LONGEST_PAUSE_DAYS
        usual = concept.usual_days
        if usual is None and CANCER in self._charts.vocabulary.ancestors(concept.id):
            usual = _CANCER_DAYS
        if usual and concept.course is Course.EPISODE:
            return usual, usual // 4, None  # A bare code may be from any point in its course.
        return usual, usual or (_PRESCRIPTION_DAYS if concept.kind is Kind.DRUG else _DIAGNOSIS_DAYS), None


def _rule(has: Has, concept: Concept, is_history: bool) -> Rule:
    is_diagnosis = concept.kind in (Kind.CONDITION, Kind.SYMPTOM)
    is_event = is_diagnosis and concept.course is Course.EVENT
    if has.role is Role.RELATIVE:
        return Rule.EVER
    if has.tense is Tense.WITHIN:
        return Rule.BEGAN_WITHIN if is_event else Rule.PRESENT_WITHIN
    if has.tense is not Tense.UNSTATED:
        rules = {Tense.EVER: Rule.EVER, Tense.NOW: Rule.NOW, Tense.THROUGHOUT: Rule.THROUGHOUT}
        return rules.get(has.tense, Rule.BEGAN_BEFORE)
    if has.role is Role.ALLERGY or is_event:
        return Rule.EVER if is_history else Rule.OPEN
    if is_diagnosis and concept.course is Course.EPISODE:
        return Rule.NOW
    return Rule.OPEN if is_diagnosis or concept.kind is Kind.DEVICE else Rule.NOW_ELSE_ASK


def _thing(match: Match, has: Has) -> object:
    """Records of one thing can end each other: of one drug, or of a pregnancy."""
    if has.concept.id == PREGNANCY:
        return PREGNANCY
    # A healed fracture that was coded as due to osteoporosis does not end the osteoporosis.
    is_drug = match.certain and match.concept.kind is Kind.DRUG
    return (match.concept.id, match.term.link.route) if is_drug else match.term.term
