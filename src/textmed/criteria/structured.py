"""The registry's age and sex fields, as criteria."""

import math

from textmed.logic.build import all_of
from textmed.logic.printing import print_number
from textmed.logic.protocol import Criterion
from textmed.logic.tree import Age, Period, Sex
from textmed.trials import AgeLimit, Trial

_IN_A_DAY = {"hour": 24, "minute": 24 * 60}
# Sponsors type 99, 100 or 999 years for "no limit"; past this, no period can hold it.
_OLDEST_IN_YEARS = 200


def structured_criteria(trial: Trial) -> list[Criterion]:
    criteria = []
    youngest, oldest = trial.minimum_age, trial.maximum_age
    if youngest or oldest:
        limits = [Age(">=", _period(youngest, upper=False))] if youngest else []
        limits += [Age("<=", _period(oldest, upper=True))] if oldest else []
        span = " to ".join(_spelled(limit) for limit in (youngest, oldest) if limit)
        text = (
            f"Age: {span}" if youngest and oldest else f"Age: {span} or {'older' if youngest else 'younger'}"
        )
        criteria.append(Criterion("inclusion", text, all_of(limits), structured=True))
    if trial.sex:
        criteria.append(Criterion("inclusion", f"Sex: {trial.sex}", Sex(trial.sex), structured=True))
    return criteria


def _period(limit: AgeLimit, upper: bool) -> Period:
    if limit.unit == "hour" or limit.unit == "minute":
        # A birth date has no hour, so round outward.
        days = limit.amount / _IN_A_DAY[limit.unit]
        return Period(math.ceil(days) if upper else math.floor(days), "day")
    return Period(min(limit.amount, _OLDEST_IN_YEARS) if limit.unit == "year" else limit.amount, limit.unit)


def _spelled(limit: AgeLimit) -> str:
    return f"{print_number(limit.amount)} {limit.unit}{'' if limit.amount == 1 else 's'}"
