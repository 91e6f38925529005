"""Fetch trials by id from ClinicalTrials.gov's API v2. Only the ids leave the machine."""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx
import tenacity

from textmed.errors import InputError
from textmed.trials.cache import StudyCache
from textmed.trials.formats.interface import WantedId, reading_at
from textmed.trials.study import Study, ids_of_study, trial_from_study
from textmed.trials.trial import Trial

DEFAULT_URL = "https://clinicaltrials.gov/api/v2"
IDS_PER_REQUEST = 100
TIMEOUT_SECONDS = 30.0
CONNECT_TIMEOUT_SECONDS = 5.0
ATTEMPTS = 4
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60.0
# A page may be empty, so the number of ids alone does not bound the number of pages.
MAXIMUM_PAGES = 2 * IDS_PER_REQUEST

logger = logging.getLogger(__name__)


class _UnavailableError(Exception):
    """The registry gave no answer, and might later."""

    def __init__(self, cause: str, retry_after_seconds: float = 0) -> None:
        super().__init__(cause)
        self.retry_after_seconds = retry_after_seconds


def fetch_trials(wanted: Sequence[WantedId]) -> Iterator[Trial]:
    """The trials in the order asked for, from the cache where it is fresh."""
    registry = _Registry((os.environ.get("TEXTMED_REGISTRY_URL") or DEFAULT_URL).rstrip("/"))
    for start in range(0, len(wanted), IDS_PER_REQUEST):
        batch = wanted[start : start + IDS_PER_REQUEST]
        studies = registry.studies([each.id for each in batch])
        if missing := [each for each in batch if each.id not in studies]:
            names = ", ".join(each.id for each in missing)
            raise InputError(f"the registry at {registry.url} has no trial {names}", missing[0].source)
        for each in batch:
            with reading_at(registry.url, each.id):
                trial = trial_from_study(studies[each.id])
            if trial.id != each.id:
                logger.warning("The registry has merged %s into %s", each.id, trial.id)
            yield trial


class _Registry:
    def __init__(self, url: str) -> None:
        self.url = url
        self._cache = StudyCache(url)
        self._outage: _UnavailableError | None = None  # Remembered, so that later batches do not wait again.

    def studies(self, ids: list[str]) -> dict[str, Study]:
        cached = {trial_id: entry for trial_id in ids if (entry := self._cache.get(trial_id))}
        studies = {trial_id: entry.study for trial_id, entry in cached.items() if entry.is_fresh}
        needed = [trial_id for trial_id in ids if trial_id not in studies]
        if not needed:
            return studies
        if not self._outage:
            try:
                return studies | self._download(needed)
            except _UnavailableError as error:
                self._outage = error
        if uncached := [trial_id for trial_id in needed if trial_id not in cached]:
            cause = f"cannot fetch {uncached[0]} ({self._outage}); try later, or give the trial as a file"
            raise InputError(cause, self.url) from self._outage
        days = max(cached[trial_id].age_in_seconds for trial_id in needed) / (24 * 60 * 60)
        logger.warning(
            "Cannot reach %s (%s); using copies up to %.0f days old of %s",
            *(self.url, self._outage, days, ", ".join(needed)),
        )
        return {trial_id: entry.study for trial_id, entry in cached.items()}

    def _download(self, ids: list[str]) -> dict[str, Study]:
        query = {"filter.ids": ",".join(ids), "fields": "ProtocolSection", "pageSize": str(len(ids))}
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_UnavailableError),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=_seconds_to_wait,
            reraise=True,
        )
        timeout = httpx.Timeout(TIMEOUT_SECONDS, connect=CONNECT_TIMEOUT_SECONDS)
        found: dict[str, Study] = {}
        with httpx.Client(timeout=timeout, follow_redirects=True) as client:
            for _ in range(MAXIMUM_PAGES):
                page = retrying(self._page, client, query)
                for study in page["studies"]:
                    with reading_at(self.url, None):
                        names = ids_of_study(study)
                    for trial_id in set(names).intersection(ids):
                        found[trial_id] = study
                        self._cache.put(trial_id, study)
                if not page.get("nextPageToken"):
                    return found
                query["pageToken"] = str(page["nextPageToken"])
        raise _UnavailableError(f"its answer did not end after {MAXIMUM_PAGES} pages")

    def _page(self, client: httpx.Client, query: dict[str, str]) -> dict[str, Any]:
        try:
            response = client.get(f"{self.url}/studies", params=query)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
            raise InputError(
                f"{self.url!r} is not an http or https address", "TEXTMED_REGISTRY_URL"
            ) from error
        except httpx.RequestError as error:
            raise _UnavailableError(str(error) or type(error).__name__) from error
        status = f"HTTP {response.status_code} {response.reason_phrase}"
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error:
            raise _UnavailableError(status, _retry_after_seconds(response.headers.get("Retry-After", "")))
        if not response.is_success:
            raise InputError(
                f"refused the request ({status}): {' '.join(response.text.split())[:200]}", self.url
            )
        try:
            page = response.json()
        except ValueError:
            page = None
        # A hospital's proxy answers with its own login page when the way out is closed.
        if not isinstance(page, dict) or not isinstance(page.get("studies"), list):
            raise _UnavailableError("its answer is not a page of API v2 studies")
        return page


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked_for = error.retry_after_seconds if isinstance(error, _UnavailableError) else 0
    return min(max(asked_for, tenacity.wait_exponential(FIRST_WAIT_SECONDS)(state)), LONGEST_WAIT_SECONDS)


def _retry_after_seconds(header: str) -> float:
    """The header holds either a number of seconds or a date."""
    if header.isdecimal():
        return float(header)
    date = parsedate_tz(header)
    return mktime_tz(date) - time.time() if date else 0
