"""Turns the names of a draft into the keys that text is matched against."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from textmed.vocabulary.compiler.draft import Draft, Trust
from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.words import name_key, unordered_key, word_set

_PREFIX = (
    "anti|non|pre|post|auto|hyper|hypo|immuno|intra|neuro|cardio|cerebro|gastro|co|multi|beta|radio|chemo"
)
_Claims = dict[str, dict[str, tuple[Trust, bool]]]


def is_plain_name(name: str) -> bool:
    """Whether another vocabulary's name is safe in running text, as its abbreviations are not."""
    if len(name) > 80 or not re.search("[a-z]{3}", name):
        return False
    return " " in name or not re.search(r"[A-Z].*[A-Z]", name.replace("-", " ").split()[0])


def spellings(name: str) -> Iterator[str]:
    """The keys of a name: first its own, then those of the other ways to write it."""
    parts = name.split(", ")
    is_inverted = len(parts) > 1 and not re.search(r"\b(and|or)\b", parts[-1])
    key = name_key(" ".join(reversed(parts)) if is_inverted else name)
    yield key
    forms = {key}
    if len(parts) == 2 and re.match("(?i)type|stage", parts[1]):
        forms.add(name_key(name))
    for rewrite in (_with_type_moved, _with_cancer_reworded, _with_site_moved, _with_prefix_respaced):
        forms |= {other for form in forms for other in rewrite(form)}
    yield from sorted(forms - {key})


def _with_type_moved(key: str) -> Iterator[str]:
    if found := re.fullmatch(r"((?:type|stage) \w{1,2}) (.+)", key):
        yield f"{found[2]} {found[1]}"
        yield f"{found[2]} , {found[1]}"
    elif found := re.fullmatch(r"([^,]+) (?:, )?((?:type|stage) \w{1,2})", key):
        yield f"{found[2]} {found[1]}"


def _with_cancer_reworded(key: str) -> Iterator[str]:
    if found := re.fullmatch(r"malignant (.*)neoplasm(.*)", key):
        yield f"{found[1]}cancer{found[2]}"
    elif found := re.fullmatch(r"(.*)\bcancer( of .+)?", key):
        yield f"malignant {found[1]}neoplasm{found[2] or ''}"
        yield f"{found[1]}malignant neoplasm{found[2] or ''}"


def _with_site_moved(key: str) -> Iterator[str]:
    heads = word_set("heads")
    head, of, site = key.partition(" of ")
    if of and head in heads and " of " not in site:
        yield f"{site} {head}"
    elif not of:
        words = key.split()
        for split in range(1, len(words)):
            if (head := " ".join(words[split:])) in heads and words[split - 1] != "malignant":
                yield f"{head} of {' '.join(words[:split])}"


def _with_prefix_respaced(key: str) -> Iterator[str]:
    yield name_key(re.sub(rf"\b({_PREFIX}) (?=[a-z]{{3}})", r"\1", key))
    yield name_key(re.sub(rf"\b({_PREFIX})(?<!\bco)(?=[a-z]{{5}})", r"\1 ", key))


def _only_spelling(name: str, key: str) -> str | None:
    is_abbreviation = " " not in key and name != name.lower() and (name != name.capitalize() or len(name) < 3)
    return name if is_abbreviation and (len(name) < 3 or key in word_set("ordinary")) else None


def name_rows(
    draft: Draft, ancestors: Mapping[str, frozenset[str]]
) -> tuple[list[tuple[str, str, str | None]], list[tuple[str, str]]]:
    """The rows of the names and unordered_names tables."""
    ordered: _Claims = defaultdict(dict)
    unordered: _Claims = defaultdict(dict)
    only_spellings: dict[str, set[str | None]] = defaultdict(set)
    unsafe = word_set("ordinary") | word_set("not_names")
    for entry in draft.entries.values():
        for name, trust in entry.names.items():
            for position, key in enumerate(spellings(name)):
                cased = _only_spelling(name, key)
                if not key:
                    continue
                if trust > Trust.TABLE and (key in unsafe or not is_plain_name(name)):
                    continue
                if trust <= Trust.TABLE:
                    only_spellings[key].add(cased)
                claim = (trust, position > 0)
                ordered[key][entry.id] = min(claim, ordered[key].get(entry.id, claim))
                if not cased and position == 0:
                    claims = unordered[unordered_key(key.split())]
                    claims[entry.id] = min(claim, claims.get(entry.id, claim))

    def winners(claims: dict[str, tuple[Trust, bool]]) -> str:
        best = min(claims.values())
        ids = [id for id, claim in claims.items() if claim == best]
        if best[0] is Trust.MEASUREMENT:
            ids += [id for id in claims if id not in ids and draft.entries[id].kind is Kind.DRUG][:1]
        elif best[0] > Trust.TABLE and len(ids) > 1:
            # A name that a parent shares with its children is the parent's. Any other tie is unsafe.
            ids = [id for id in ids if all(id in ancestors[other] for other in ids)]
        return " ".join(ids)

    def spelling(key: str) -> str | None:
        forms = only_spellings.get(key, {None})
        return None if None in forms else "|".join(sorted(filter(None, forms)))

    return (
        [(key, ids, spelling(key)) for key, claims in ordered.items() if (ids := winners(claims))],
        [(key, ids) for key, claims in unordered.items() if (ids := winners(claims))],
    )
