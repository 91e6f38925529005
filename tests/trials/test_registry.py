import os
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from textmed.errors import InputError
from textmed.trials import cache, read_trials
from textmed.trials import registry as client

FIRST, SECOND = "NCT00000101", "NCT00000102"


def ids_read(*sources: str | Path) -> list[str]:
    return [trial.id for trial in read_trials(sources)]


@pytest.fixture(autouse=True)
def two_trials(registry):
    registry.add(FIRST)
    registry.add(SECOND, aliases=("NCT00000999",))


def test_ids_in_any_case_come_in_the_order_asked_for_from_one_request(registry):
    assert ids_read(SECOND.lower(), f"https://example.org/study/{FIRST}?rank=1", SECOND) == [SECOND, FIRST]
    assert len(registry.requests) == 1


def test_batches_and_pages_are_followed_to_the_end(registry, monkeypatch):
    monkeypatch.setattr(client, "IDS_PER_REQUEST", 5)
    ids = [f"NCT{number:08}" for number in range(1, 8)]
    for trial_id in ids:
        registry.add(trial_id)
    registry.largest_page, registry.starts_with_empty_page = 2, True
    assert ids_read(*ids) == ids
    assert len(registry.requests) == (1 + 3) + (1 + 1)


def test_a_merged_id_gives_the_trial_that_it_became_once(caplog):
    assert ids_read("NCT00000999", SECOND) == [SECOND]
    assert f"merged NCT00000999 into {SECOND}" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.txt", f"Lung trials\n{FIRST}  # ours\n\n- {SECOND.lower()}\n"),
        ("ids.txt", f"{FIRST}, {SECOND}"),
        ("ids.csv", f"nct_id\n{FIRST}\n{SECOND}\n"),
        ("site.csv", f'NCT Number,Study Title\n{FIRST},"Inclusion, at last"\n{SECOND},Gout\n'),
        ("old-site.csv", f'"Rank";"NCT Number";"Title"\n1;"{FIRST}";"A"\n2;"{SECOND}";"B"\n'),
    ],
)
def test_files_that_only_name_trials_are_fetched(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert [(trial.id, trial.eligibility) for trial in read_trials([tmp_path])] == [
        (FIRST, "Asthma"),
        (SECOND, "Asthma"),
    ]


def test_a_trial_given_as_a_file_is_not_fetched(tmp_path, registry):
    (tmp_path / f"{FIRST}.txt").write_text("Gout")
    assert [trial.eligibility for trial in read_trials([FIRST, tmp_path])] == ["Gout"]
    assert not registry.requests


@pytest.mark.parametrize(
    ("second_line", "cause"), [("NCT07777777", "has no trial NCT07777777"), ("NCT123", "is not an NCT id")]
)
def test_a_bad_id_is_reported_with_its_line(tmp_path, second_line, cause):
    (tmp_path / "ids.txt").write_text(f"{FIRST}\n{second_line}\n")
    with pytest.raises(InputError, match=rf"ids\.txt, line 2: .*{cause}"):
        ids_read(tmp_path)


def test_a_short_id_is_not_taken_for_a_file():
    with pytest.raises(InputError, match="NCT123: is not an NCT id"):
        ids_read("NCT123")


def test_retries_back_off_and_honour_retry_after(registry, monkeypatch):
    waits: list[float] = []
    monkeypatch.setattr(time, "sleep", waits.append)
    date = formatdate(time.time() + 30, usegmt=True)
    registry.failures = [(429, {"Retry-After": "7"}), (502, {}), (503, {"Retry-After": date})]
    assert ids_read(FIRST) == [FIRST]
    assert waits == [7, 2 * client.FIRST_WAIT_SECONDS, pytest.approx(28, abs=3)]


def test_a_request_that_hangs_is_tried_again(registry, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.3)
    registry.failures = [None]
    assert ids_read(FIRST) == [FIRST]


@pytest.mark.parametrize(("status", "cause"), [(503, "HTTP 503"), (200, "not a page of API v2")])
def test_an_outage_is_reported_after_the_last_attempt(registry, status, cause):
    registry.failures = [(status, {})] * 10
    with pytest.raises(InputError, match=f"cannot fetch {FIRST} .*{cause}"):
        ids_read(FIRST)
    assert len(registry.requests) == client.ATTEMPTS


def test_a_refusal_is_not_tried_again(registry):
    registry.failures = [(403, {})]
    with pytest.raises(InputError, match=r"refused the request \(HTTP 403"):
        ids_read(FIRST)
    assert len(registry.requests) == 1


def test_a_registry_address_without_a_scheme_is_named(registry, monkeypatch):
    monkeypatch.setenv("TEXTMED_REGISTRY_URL", registry.url.removeprefix("http://"))
    with pytest.raises(InputError, match="TEXTMED_REGISTRY_URL"):
        ids_read(FIRST)


def test_the_cache_is_used_until_it_expires(registry, monkeypatch):
    ids_read(FIRST)
    registry.studies.clear()
    registry.add(FIRST, "Amended")
    assert next(read_trials([FIRST])).eligibility == "Asthma"
    monkeypatch.setattr(cache, "FRESH_FOR_SECONDS", 0)
    assert next(read_trials([FIRST])).eligibility == "Amended"


def test_a_stale_copy_serves_when_the_registry_is_down(registry, monkeypatch, caplog):
    ids_read(FIRST)
    monkeypatch.setattr(cache, "FRESH_FOR_SECONDS", 0)
    registry.failures = [(503, {})] * 10
    assert ids_read(FIRST) == [FIRST]
    assert f"days old of {FIRST}" in caplog.text


def test_a_damaged_copy_is_fetched_again(registry):
    ids_read(FIRST)
    next(Path(os.environ["TEXTMED_CACHE"]).rglob("*.json")).write_text("{")
    assert ids_read(FIRST) == [FIRST]
    assert len(registry.requests) == 2


def test_a_cache_that_cannot_be_written_is_only_a_warning(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TEXTMED_CACHE", str(tmp_path / "file"))
    assert ids_read(FIRST, SECOND) == [FIRST, SECOND]
    assert caplog.text.count("Cannot keep trials") == 1
