"""The registry's coded fields, from any of the spellings that its formats have used."""

import logging
import re
from typing import Literal, cast

from textmed.trials.trial import AgeLimit

_NOT_GIVEN = frozenset({"", "n/a", "na", "none", "null", "\\n"})
_AGE = re.compile(r"(\d+(?:\.\d+)?)\s*(year|month|week|day|hour|minute)s?")
_NCT_ID = re.compile(r"(?:https?://\S+/)?NCT(\d{8})(?:[/?#]\S*)?", re.IGNORECASE)
_SEXES: dict[str, Literal["female", "male"] | None] = {
    "female": "female",
    "male": "male",
    "all": None,
    "both": None,
}
_ANSWERS = {
    **dict.fromkeys(["accepts healthy volunteers", "yes", "true", "t", "1"], True),
    **dict.fromkeys(["no", "false", "f", "0"], False),
}


_STATUSES = frozenset(
    {
        *("NOT_YET_RECRUITING", "RECRUITING", "ENROLLING_BY_INVITATION", "ACTIVE_NOT_RECRUITING"),
        *("SUSPENDED", "TERMINATED", "COMPLETED", "WITHDRAWN", "WITHHELD", "UNKNOWN"),
        *("AVAILABLE", "NO_LONGER_AVAILABLE", "TEMPORARILY_NOT_AVAILABLE", "APPROVED_FOR_MARKETING"),
    }
)

logger = logging.getLogger(__name__)


class FieldError(ValueError):
    """A value that cannot be read. Whoever catches it knows the file and the place."""


def nct_id(text: str) -> str | None:
    """The id in the registry's own spelling, if the text is an NCT id or a link to a study."""
    found = _NCT_ID.fullmatch(text.strip())
    return f"NCT{found[1]}" if found else None


def trial_id(text: str) -> str:
    if not text.strip():
        raise FieldError("the trial has no id")
    return nct_id(text) or text.strip()


def age_limit(text: str) -> AgeLimit | None:
    value = text.strip().lower()
    if value in _NOT_GIVEN:
        return None
    if not (found := _AGE.fullmatch(value)):
        raise FieldError(f"cannot read the age {text!r}; write a number and a unit, such as '18 Years'")
    return AgeLimit(
        float(found[1]), cast(Literal["year", "month", "week", "day", "hour", "minute"], found[2])
    )


def sex(text: str) -> Literal["female", "male"] | None:
    value = text.strip().lower()
    if value not in _SEXES and value not in _NOT_GIVEN:
        raise FieldError(f"cannot read the sex {text!r}; write All, Female or Male")
    return _SEXES.get(value)


def accepts_healthy_volunteers(text: str) -> bool | None:
    value = text.strip().lower()
    if value not in _ANSWERS and value not in _NOT_GIVEN:
        raise FieldError(f"cannot read {text!r} as whether healthy volunteers are accepted; write Yes or No")
    return _ANSWERS.get(value)


def status(text: str) -> str | None:
    """API v2's spelling: "Active, not recruiting" becomes ACTIVE_NOT_RECRUITING."""
    spelled = "_".join(re.findall(r"[^\W_]+", text.upper())).removesuffix("_STATUS")
    if spelled in _STATUSES:
        return spelled
    # Taken as it stands, it would count as not open, and the trial would drop out of searches.
    if text.strip().lower() not in _NOT_GIVEN:
        logger.warning("%r is not a status that the registry uses; it is read as not stated", text)
    return None


def one_line(text: str) -> str:
    return " ".join(text.split())


def phases(text: str) -> tuple[str, ...]:
    """API v2's spelling: "Phase 1/Phase 2" becomes PHASE1 and PHASE2."""
    spelled = re.sub(r"PHASE\s+", "PHASE", text.upper().replace("N/A", "NA"))
    return tuple("_".join(phase.split()) for phase in re.split("[/|,]", spelled) if phase.strip())
