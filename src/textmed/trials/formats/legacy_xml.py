"""The `clinical_study` XML that ClinicalTrials.gov published until 2024."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.parsers.expat import ErrorString

from textmed.errors import InputError
from textmed.files import DataFile
from textmed.trials import fields
from textmed.trials.formats.interface import NotTrialsError, TrialFile, reading_at
from textmed.trials.trial import Trial


def read(source: TrialFile) -> Iterator[Trial] | None:
    if source.file.suffix == ".xml" or re.match(r"<\?xml|<clinical_study", source.start):
        return _trials(source.file)
    return None


def _trials(file: DataFile) -> Iterator[Trial]:
    count = 0
    with file.open_bytes() as content:
        try:
            for _, element in iterparse(content):
                element.tag = element.tag.rpartition("}")[2]
                if element.tag == "clinical_study":
                    count += 1
                    with reading_at(file.label, f"study {count}"):
                        trial = _trial(element)
                    element.clear()
                    yield trial
        except ParseError as error:
            cause = f"is not well-formed XML ({ErrorString(error.code)})"
            if "invalid token" in cause:
                cause += "; save it as UTF-8, with & and < in text written as &amp; and &lt;"
            raise InputError(cause, file.label, f"line {error.position[0]}") from error
        except (LookupError, ValueError) as error:
            raise InputError(f"declares an encoding that cannot be read ({error})", file.label) from error
    if not count:
        raise NotTrialsError("is not ClinicalTrials.gov XML: it has no clinical_study element", file.label)


def _trial(study: Element) -> Trial:
    def text(path: str) -> str:
        return fields.one_line(study.findtext(path, ""))

    def texts(path: str) -> tuple[str, ...]:
        return tuple(fields.one_line(element.text) for element in study.iterfind(path) if element.text)

    criteria = study.find("eligibility/criteria")
    return Trial(
        id=fields.trial_id(text("id_info/nct_id")),
        # The indentation shows the nesting, so it stays.
        eligibility="" if criteria is None else "".join(criteria.itertext()).rstrip(),
        title=text("brief_title") or text("official_title"),
        summary=text("brief_summary/textblock"),
        status=fields.status(text("overall_status")),
        phases=fields.phases(text("phase")),
        conditions=texts("condition"),
        interventions=texts("intervention/intervention_name"),
        minimum_age=fields.age_limit(text("eligibility/minimum_age")),
        maximum_age=fields.age_limit(text("eligibility/maximum_age")),
        sex=fields.sex(text("eligibility/gender")),
        accepts_healthy_volunteers=fields.accepts_healthy_volunteers(text("eligibility/healthy_volunteers")),
    )
