import json
import re
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import pytest

from textmed.trials import registry as registry_client


class LocalRegistry(ThreadingHTTPServer):
    """GET /api/v2/studies as ClinicalTrials.gov's OpenAPI document, version 2.0.3, describes it."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), StudiesHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v2"
        self.studies: list[dict[str, Any]] = []
        self.largest_page = 1000
        self.starts_with_empty_page = False
        self.requests: list[dict[str, str]] = []
        self.failures: list[tuple[int, dict[str, str]] | None] = []  # Served first. None never answers.
        self.closing = threading.Event()

    def add(self, trial_id: str, criteria: str = "Asthma", aliases: tuple[str, ...] = ()) -> None:
        identification = {"nctId": trial_id, "nctIdAliases": aliases}
        protocol = {
            "identificationModule": identification,
            "eligibilityModule": {"eligibilityCriteria": criteria},
        }
        self.studies.append({"protocolSection": protocol})

    def answer(self, query: dict[str, str]) -> tuple[int, str]:
        ids = re.split("[,|]", query.get("filter.ids", ""))
        if query.keys() - {"filter.ids", "fields", "pageSize", "pageToken", "format", "markupFormat"}:
            return 400, "unknown parameter"
        if not all(re.fullmatch(r"[Nn][Cc][Tt]0*[1-9]\d{0,7}", each) for each in ids):
            return 400, "filter.ids has incorrect format"
        start, _, first_ids = query.get("pageToken", f"0:{ids}").partition(":")
        if first_ids != str(ids):
            return 400, "later pages must have the same parameters as the first"
        size = min(int(query.get("pageSize", 0)) or 10, self.largest_page)
        end = int(start) + (0 if self.starts_with_empty_page and "pageToken" not in query else size)
        found = [study for study in self.studies if set(ids) & set(re.findall(r"NCT\d+", str(study)))]
        token = {"nextPageToken": f"{end}:{ids}"} if end < len(found) else {}
        return 200, json.dumps({"studies": found[int(start) : end]} | token)


class StudiesHandler(BaseHTTPRequestHandler):
    server: LocalRegistry

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        self.server.requests.append(query)
        headers: dict[str, str] = {}
        if self.server.failures:
            if (failure := self.server.failures.pop(0)) is None:
                self.server.closing.wait()
                return
            (status, headers), body = failure, "<html>Try later</html>"
        else:
            status, body = self.server.answer(query) if address.path == "/api/v2/studies" else (404, "")
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        """Keep the tests' output clean."""


@pytest.fixture(autouse=True)
def registry(tmp_path_factory, monkeypatch) -> Iterator[LocalRegistry]:
    """Every test here gets one, so that none can reach the real registry or the user's cache."""
    with LocalRegistry() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        monkeypatch.setenv("TEXTMED_REGISTRY_URL", server.url)
        monkeypatch.setenv("TEXTMED_CACHE", str(tmp_path_factory.mktemp("cache")))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(registry_client, "FIRST_WAIT_SECONDS", 0.001)
        yield server
        server.closing.set()
        server.shutdown()
