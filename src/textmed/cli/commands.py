"""The commands. Each imports what it needs when it runs, since start-up time counts."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

import textmed
from textmed.cli import options
from textmed.cli.options import Format, LoadFormat, ParseFormat

if TYPE_CHECKING:
    from textmed.screening.screener import Screener

app = typer.Typer(
    help="Pre-screen patients for clinical trials.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    # A traceback with local variables would print patient data.
    pretty_exceptions_enable=False,
)
_Item = TypeVar("_Item")


@app.command()
def demo() -> None:
    """Screen the bundled sample of invented trials and patients."""
    from textmed.cli import tables
    from textmed.sample import AS_OF, RECORDS, TRIALS

    with textmed.open_records(RECORDS, as_of=AS_OF) as screener:
        for protocol in textmed.parse(TRIALS):
            counts = screener.funnel(protocol)
            tables.show_screening(protocol, counts, screener.screen(protocol), explain=1)
            tables.show_funnel(counts)
    tables.say(f"Try it yourself: textmed screen {TRIALS} --records {RECORDS} --as-of {AS_OF}")


@app.command()
def parse(
    trials: options.Trials,
    output: Annotated[ParseFormat, typer.Option("--format", case_sensitive=False)] = ParseFormat.TABLE,
    corrections: options.Corrections = None,
    vocabulary: options.ExtraVocabulary = None,
) -> None:
    """Show how each criterion is read. With --format logic, write a file to correct."""
    protocols = _started(textmed.parse(trials, corrections=corrections or (), vocabulary=vocabulary or ()))
    if output is ParseFormat.TABLE:
        from textmed.cli import tables

        tables.show_protocols(protocols)
    elif output is ParseFormat.LOGIC:
        from textmed.logic.protocol_file import print_protocols

        sys.stdout.writelines(f"{line}\n" for line in print_protocols(protocols))
    else:
        from textmed.exports import rows, writers

        _write(map(rows.protocol_row, protocols), Format(output), writers.PROTOCOL_COLUMNS)


@app.command()
def load(
    records: Annotated[list[Path], typer.Argument(help="Files, folders or archives of records.")],
    database: Annotated[Path, typer.Option("--db", help="The database to build or update.")],
    output: Annotated[LoadFormat, typer.Option("--format", case_sensitive=False)] = LoadFormat.TABLE,
    day_first: options.DayFirst = None,
    vocabulary: options.ExtraVocabulary = None,
) -> None:
    """Build or update a patient database."""
    with _progress() as progress:
        report = textmed.load(
            records, database, day_first=day_first, vocabulary=vocabulary or (), progress=progress
        )
    if output is LoadFormat.TABLE:
        from textmed.cli import tables

        tables.show_load(report)
    else:
        from dataclasses import asdict

        _write([asdict(report)], Format.JSONL, ())


@app.command()
def screen(
    trials: options.Trials,
    records: options.Records,
    as_of: options.AsOf = None,
    include_ineligible: Annotated[bool, typer.Option("--all", help="List ineligible patients too.")] = False,
    top: Annotated[int | None, typer.Option(min=1, help="List only the best so many.")] = None,
    patients: Annotated[list[str] | None, typer.Option("--patient", help="Screen only this patient.")] = None,
    explain: Annotated[int, typer.Option(min=0, help="How many the table shows criterion by criterion.")] = 3,
    output: options.OutputFormat = Format.TABLE,
    corrections: options.Corrections = None,
    vocabulary: options.ExtraVocabulary = None,
    measurement_days: options.MeasurementDays = 365,
    recheck_days: options.RecheckDays = 90,
    day_first: options.DayFirst = None,
) -> None:
    """Rank the candidates for each trial, with a verdict and evidence for every criterion."""
    protocols = _started(textmed.parse(trials, corrections=corrections or (), vocabulary=vocabulary or ()))
    with _screener(records, as_of, measurement_days, recheck_days, day_first, vocabulary) as screener:
        ranked = partial(
            screener.screen, include_ineligible=include_ineligible, top=top, patients=patients or None
        )
        if output is Format.TABLE:
            from textmed.cli import tables

            for protocol in protocols:
                shown = max(explain, len(patients or ()))
                tables.show_screening(protocol, screener.funnel(protocol), ranked(protocol), shown, top)
        else:
            from textmed.exports import rows, writers

            lines = chain.from_iterable(rows.screening_rows(ranked(protocol)) for protocol in protocols)
            _write(lines, output, writers.SCREENING_COLUMNS)


@app.command()
def funnel(
    trials: options.Trials,
    records: options.Records,
    as_of: options.AsOf = None,
    output: options.OutputFormat = Format.TABLE,
    corrections: options.Corrections = None,
    vocabulary: options.ExtraVocabulary = None,
    measurement_days: options.MeasurementDays = 365,
    recheck_days: options.RecheckDays = 90,
    day_first: options.DayFirst = None,
) -> None:
    """Count the patients that each criterion keeps, and show what it costs."""
    protocols = _started(textmed.parse(trials, corrections=corrections or (), vocabulary=vocabulary or ()))
    with _screener(records, as_of, measurement_days, recheck_days, day_first, vocabulary) as screener:
        funnels = map(screener.funnel, protocols)
        if output is Format.TABLE:
            from textmed.cli import tables

            for counts in funnels:
                tables.show_funnel(counts)
        else:
            from textmed.exports import rows, writers

            _write(chain.from_iterable(map(rows.funnel_rows, funnels)), output, writers.FUNNEL_COLUMNS)


@contextmanager
def _screener(
    records: list[Path],
    as_of: str | None,
    measurement_days: int,
    recheck_days: int,
    day_first: bool | None,
    vocabulary: list[Path] | None,
) -> Iterator["Screener"]:
    with ExitStack() as stack:
        with _progress() as progress:
            opened = textmed.open_records(
                records,
                as_of=options.read_as_of(as_of),
                measurement_days=measurement_days,
                recheck_days=recheck_days,
                day_first=day_first,
                vocabulary=vocabulary or (),
                progress=progress,
            )
            screener = stack.enter_context(opened)
        yield screener


@contextmanager
def _progress() -> Iterator[Callable[[str], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Reading records") as status:
        yield lambda step: status.update(Text(step))


def _started(items: Iterator[_Item]) -> Iterator[_Item]:
    """Read the first now, so that a mistyped trial is reported before a long load and before any output."""
    return chain(list(islice(items, 1)), items)


def _write(rows: Iterable[dict[str, Any]], output: Format, columns: Sequence[str]) -> None:
    from textmed.exports import writers

    if output is Format.CSV:
        writers.write_csv(rows, columns, sys.stdout)
    else:
        writers.write_json_lines(rows, sys.stdout)
