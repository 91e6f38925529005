"""Turn one study object of ClinicalTrials.gov's API v2 into a Trial."""

from typing import Any, TypeVar

from textmed.trials import fields
from textmed.trials.fields import FieldError
from textmed.trials.trial import Trial

Study = dict[str, Any]
T = TypeVar("T")

_JSON_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


def is_study(value: object) -> bool:
    return isinstance(value, dict) and "protocolSection" in value


def trial_from_study(study: object) -> Trial:
    if not is_study(study):
        raise FieldError("is not a ClinicalTrials.gov API v2 study: it has no protocolSection")
    protocol = _field(study, "protocolSection", dict)
    identification = _field(protocol, "identificationModule", dict)
    eligibility = _field(protocol, "eligibilityModule", dict)
    interventions = _field(_field(protocol, "armsInterventionsModule", dict), "interventions", list)
    title = _field(identification, "briefTitle", str) or _field(identification, "officialTitle", str)
    healthy_volunteers = eligibility.get("healthyVolunteers")
    return Trial(
        id=fields.trial_id(_field(identification, "nctId", str)),
        eligibility=_field(eligibility, "eligibilityCriteria", str),
        title=fields.one_line(title),
        summary=_field(_field(protocol, "descriptionModule", dict), "briefSummary", str),
        status=fields.status(_field(_field(protocol, "statusModule", dict), "overallStatus", str)),
        phases=fields.phases("|".join(_texts(_field(protocol, "designModule", dict), "phases"))),
        conditions=_texts(_field(protocol, "conditionsModule", dict), "conditions"),
        interventions=tuple(name for each in interventions if (name := _field(each, "name", str))),
        minimum_age=fields.age_limit(_field(eligibility, "minimumAge", str)),
        maximum_age=fields.age_limit(_field(eligibility, "maximumAge", str)),
        sex=fields.sex(_field(eligibility, "sex", str)),
        accepts_healthy_volunteers=fields.accepts_healthy_volunteers(str(healthy_volunteers)),
    )


def ids_of_study(study: Study) -> tuple[str, ...]:
    """Its id, and the ids of duplicate registrations that were merged into it."""
    identification = _field(_field(study, "protocolSection", dict), "identificationModule", dict)
    names = (_field(identification, "nctId", str), *_texts(identification, "nctIdAliases"))
    return tuple(map(fields.trial_id, names))


def _field(parent: object, name: str, kind: type[T]) -> T:
    """The field's value, or an empty one where it is absent or null."""
    if not isinstance(parent, dict):
        raise FieldError(f"expected an object with {name}, and found {parent!r:.40}")
    value = parent.get(name)
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise FieldError(f"{name} should be {_JSON_NAMES[kind]}, and is {value!r:.40}")
    return value


def _texts(parent: object, name: str) -> tuple[str, ...]:
    values = _field(parent, name, list)
    if not all(isinstance(value, str) for value in values):
        raise FieldError(f"{name} should be a list of texts, and is {values!r:.40}")
    return tuple(values)
