"""Results as tables for people."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from textmed.logic.printing import print_logic
from textmed.logic.protocol import Criterion, Protocol
from textmed.screening.results import Funnel, Screening

if TYPE_CHECKING:
    from textmed.records import LoadReport

_LISTED_BY_DEFAULT = 50
_UNLINKED_SHOWN = 15
_PIPED_WIDTH = 140
_COLOURS = dict.fromkeys(("pass", "likely", "full"), "green") | dict.fromkeys(("fail", "ineligible"), "red")
_COLOURS |= dict.fromkeys(("unknown", "review", "partial", "none"), "yellow")
# Text from files must not be able to steer the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")

_console = Console(highlight=False)
if not _console.is_terminal:
    _console.width = _PIPED_WIDTH


def say(line: str, style: str = "") -> None:
    _console.print(_text(line, style), soft_wrap=True)


def show_protocols(protocols: Iterable[Protocol]) -> None:
    for protocol in protocols:
        _show_title(protocol)
        table = _table("", "Criterion", "Read as", "Coverage")
        for each in protocol.criteria:
            table.add_row(
                _section(each),
                _wording(each),
                _text(print_logic(each.logic, ids=False)),
                _word(each.coverage),
            )
        _console.print(table)


def show_screening(
    protocol: Protocol, counts: Funnel, screenings: Iterator[Screening], explain: int, top: int | None = None
) -> None:
    _show_title(protocol)
    say(
        f"{counts.patients:,} patients screened: {counts.confirmed:,} likely, "
        f"{counts.possible - counts.confirmed:,} to review, {counts.patients - counts.possible:,} ineligible."
    )
    listed = list(islice(screenings, top or max(explain, _LISTED_BY_DEFAULT)))
    if not counts.patients:
        say("No one is alive at that date. For date-shifted records, use --as-of last-record.")
    if not listed:
        costliest = max(counts.steps, key=lambda step: step.failed)
        if costliest.failed:
            say(f"Most are lost to: {costliest.criterion.text}\n`textmed funnel` counts each criterion.")
        return
    table = _table("#", "Patient", "Status", "Age", "Sex", "Support", "Pass", "Unknown", "Fail")
    for rank, each in enumerate(listed, start=1):
        tally = Counter(verdict.verdict for verdict in each.verdicts)
        numbers = [str(tally[outcome]) for outcome in ("pass", "unknown", "fail")]
        age = "" if each.age is None else str(each.age)
        table.add_row(
            str(rank), _text(each.patient), _word(each.status), age, each.sex, f"{each.support:.0%}", *numbers
        )
    _console.print(table)
    if next(screenings, None):
        say(f"These are the first {len(listed)}. Use --top N for more, or --format csv for all.")
    for rank, each in enumerate(listed[:explain], start=1):
        _show_verdicts(rank, each)
    if len(listed) > explain:
        say("For the others' evidence, use --patient ID, --explain N or --format csv.\n", "dim")


def show_funnel(funnel: Funnel) -> None:
    say(
        f"\n{funnel.trial}: between {funnel.confirmed:,} confirmed "
        f"and {funnel.possible:,} possible, of {funnel.patients:,} patients",
        "bold",
    )
    table = _table("", "Criterion", "Pass", "Unknown", "Fail", "Possible", "Confirmed", "Gain if dropped")
    for step in funnel.steps:
        numbers = (
            step.passed,
            step.unknown,
            step.failed,
            step.remaining,
            step.confirmed,
            step.gain_if_dropped,
        )
        table.add_row(
            _section(step.criterion), _wording(step.criterion), *(f"{number:,}" for number in numbers)
        )
    _console.print(table)
    if funnel.missing_tests:
        tests = _table(
            "Missing test", "Candidates it could settle a criterion for", "Would be likely on a good result"
        )
        for test in funnel.missing_tests:
            tests.add_row(test.name, f"{test.settles:,}", f"{test.completes:,}")
        _console.print(tests)


def show_load(report: "LoadReport") -> None:
    facts = ", ".join(f"{count:,} {kind}" for kind, count in report.facts.items())
    say(f"The database holds {report.patients:,} patients. Facts: {facts or 'none'}.", "bold")
    for label, counts in (("Skipped", report.skipped), ("Kept with a flaw", report.warnings)):
        for reason, count in counts.items():
            say(f"{label}: {count:,} × {reason}")
    for ignored in report.ignored_files:
        say(f"Ignored {ignored.file}: {ignored.reason}")
    for file, columns in report.ignored_columns.items():
        say(f"Columns not read in {file}: {', '.join(columns)}")
    if report.unlinked:
        say(
            f"\n{len(report.unlinked):,} codes or names are not linked. "
            "--vocabulary adds your own; --format jsonl lists all."
        )
        table = _table("Records", "Kind", "Code", "Name")
        for term in report.unlinked[:_UNLINKED_SHOWN]:
            table.add_row(
                f"{term.count:,}", term.kind, _text(f"{term.system} {term.code}"), _text(term.display)
            )
        _console.print(table)


def _show_verdicts(rank: int, screening: Screening) -> None:
    say(f"\n{rank}. {screening.patient}: {screening.status}, as of {screening.as_of}", "bold")
    table = _table("", "Criterion, and how it was read", "Verdict", "Evidence")
    for each in screening.verdicts:
        wording = _wording(each.criterion)
        if each.criterion.coverage != "none":
            wording.append_text(_text(f"\n= {print_logic(each.criterion.logic, ids=False)}", "dim"))
        table.add_row(_section(each.criterion), wording, _word(each.verdict), _text(each.evidence))
    _console.print(table)


def _show_title(protocol: Protocol) -> None:
    say(f"\n{protocol.trial}  {protocol.title}".rstrip(), "bold cyan")


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        is_fixed = heading in ("", "Verdict", "Coverage", "Status")
        table.add_column(
            heading, overflow="fold", no_wrap=is_fixed, min_width=max(4, len(heading)) if is_fixed else None
        )
    return table


def _section(criterion: Criterion) -> str:
    return criterion.section[:4]


def _wording(criterion: Criterion) -> Text:
    return _text(f"[{criterion.cohort}] {criterion.text}" if criterion.cohort else criterion.text)


def _word(word: str) -> Text:
    return Text(word, _COLOURS[word])


def _text(words: str, style: str = "") -> Text:
    return Text(_CONTROL_CHARACTERS.sub(" ", words), style)
