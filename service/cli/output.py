"""Results go to stdout; notes, errors and progress to stderr."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import typer

from thermogait.service.errors import UserError


def emit(record: Mapping[str, Any], as_json: bool, text: str) -> None:
    print(json.dumps(record) if as_json else text, flush=True)


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def complain(text: str) -> None:
    note(f"thermogait: {text}")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def decision_text(decision: Mapping[str, Any]) -> str:
    details = []
    if decision["score"] is not None:
        details.append(f"score {decision['score']:.1f}, threshold {decision['threshold']:.1f}")
    if gait := decision["evidence"]["gait"]:
        details.append(
            f"{counted(gait['periods'], 'period')}, heading {round(decision['heading']) % 360}"
        )
    if face := decision["evidence"]["face"]:
        details.append(counted(face["faces"], "face"))
    if decision["zones"]:
        details.append(f"in {listed(decision['zones'])}")
    what = decision["decision"]
    what += f" {decision['person'] or '(erased)'}" if what == "match" else ""
    what += f": {decision['reason']}" if decision["reason"] else ""
    return f"{what:24}  {', '.join(details)}".rstrip()


@contextmanager
def progress(text: str, total: float) -> Iterator[Callable[..., None]]:
    """Yields a function that takes the amounts done, and sums them. Only a terminal shows a bar."""
    if not sys.stderr.isatty():
        yield lambda *done: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    console = Console(stderr=True, soft_wrap=True)
    columns = SpinnerColumn(), *Progress.get_default_columns()[:3], TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task(text, total=total)
        yield lambda *done: bar.update(task, completed=sum(done))


class Failures:
    """Lets a command go on past one bad file, and still end with the right exit status."""

    def __init__(self) -> None:
        self._status = 0

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            complain(str(error))
            self._status = max(self._status, error.exit_status)

    def exit(self) -> None:
        raise typer.Exit(self._status)
