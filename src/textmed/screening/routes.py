"""Whether a drug was taken the way that a criterion means: a cream is no systemic steroid."""

from textmed.logic.tree import Has, Role
from textmed.vocabulary import Concept, Kind, Vocabulary

_SYSTEMIC = ("oral", "injected")
_WIDER_ROUTES = {"systemic": _SYSTEMIC, "topical": ("topical", "ophthalmic", "nasal")}
_STEROIDS = "corticosteroids"
# With no dose form on record, these are not safely taken to be swallowed.
_OFTEN_NOT_ORAL = (_STEROIDS, "heparin", "low molecular weight heparin", "insulin", "GLP-1 receptor agonists")
_ALWAYS_SYSTEMIC = ("prednisone", "methylprednisolone")


def takes_route(
    has: Has, asked: Concept, drug: Concept, route: str | None, vocabulary: Vocabulary
) -> bool | None:
    """None where the record does not settle it."""
    if drug.kind is not Kind.DRUG or has.role is not Role.PATIENT:
        return True

    def is_among(*names: str) -> bool:
        return any(
            each.id in vocabulary.ancestors(drug.id) for name in names for each in vocabulary.lookup(name)
        )

    if has.route is None:
        is_local = (
            route is not None and route not in _SYSTEMIC and (route != "inhaled" or is_among(_STEROIDS))
        )
        # "No steroids" seldom means a cream, but it might.
        return None if is_local and asked.is_class and str(route) not in asked.name.lower() else True
    if route is not None:
        return route in _WIDER_ROUTES.get(has.route, (has.route,))
    if has.route not in ("systemic", "oral"):
        return None
    doubtful = _OFTEN_NOT_ORAL if has.route == "oral" else (_STEROIDS,)
    return True if is_among(*_ALWAYS_SYSTEMIC) or not is_among(*doubtful) else None
