"""Studies fetched from the registry, kept on disk one to a file."""

import hashlib
import json
import logging
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from textmed.trials.study import Study, is_study

FRESH_FOR_SECONDS = 24 * 60 * 60

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class CachedStudy:
    study: Study
    age_in_seconds: float

    @property
    def is_fresh(self) -> bool:
        return self.age_in_seconds < FRESH_FOR_SECONDS


class StudyCache:
    def __init__(self, registry_url: str) -> None:
        root = Path(os.environ.get("TEXTMED_CACHE") or user_cache_path("textmed")).expanduser()
        # A mirror's copy of a study must not be taken for the registry's.
        self._folder = root / "trials" / hashlib.sha256(registry_url.encode()).hexdigest()[:12]
        self._is_writable = True

    def get(self, trial_id: str) -> CachedStudy | None:
        path = self._folder / f"{trial_id}.json"
        try:
            study, saved_at = json.loads(path.read_bytes()), path.stat().st_mtime
        except (OSError, ValueError):
            return None
        return CachedStudy(study, time.time() - saved_at) if is_study(study) else None

    def put(self, trial_id: str, study: Study) -> None:
        if not self._is_writable:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            # Written aside and then renamed, so that another process never reads half a file.
            with tempfile.NamedTemporaryFile("w", dir=self._folder, suffix=".part", delete=False) as part:
                json.dump(study, part)
            Path(part.name).replace(self._folder / f"{trial_id}.json")
        except OSError as error:
            self._is_writable = False
            logger.warning("Cannot keep trials in %s (%s); set TEXTMED_CACHE", self._folder, error.strerror)
