"""The command line. Commands import what they need when they run, so that each starts quickly."""

import os
import sqlite3
import sys
from collections.abc import Callable
from typing import Literal

import typer

from thermogait.drivers.address import shown
from thermogait.service.cli import (
    accounts,
    accuracy,
    cameras,
    data,
    demo,
    enroll,
    events,
    faces,
    people,
    recordings,
    running,
    site,
    train,
)
from thermogait.service.cli.output import complain
from thermogait.service.errors import UserError
from thermogait.service.processes import ROLES

EVERY_DAY, SETTING_UP, MEASURING = "Every day", "Setting up", "Measuring accuracy"
PROTECTION, ALONE = "Protecting data", "One process alone"


def _group(text: str) -> typer.Typer:
    return typer.Typer(
        help=text, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def _add(panel: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def _add_accounts(kind: Literal["user", "token"], text: str, add: Callable[..., None]) -> None:
    group = _group(text)
    group.command("add")(add)
    group.command("list", help=f"List the {kind}s.")(accounts.lister(kind))
    group.command("remove", help=f"Remove a {kind}, at once.")(accounts.remover(kind))
    app.add_typer(group, name=f"{kind}s", rich_help_panel=SETTING_UP)


app = _group("Tells who of a site's enrolled people walks past a thermal camera.")
_add(EVERY_DAY, demo.demo, running.run, running.status, events.events)
_add(EVERY_DAY, enroll.enroll, recordings.identify)
_add(SETTING_UP, site.init, site.check, cameras.record, recordings.track, site.nomad)
_add(MEASURING, accuracy.evaluate, accuracy.study, faces.relight)
_add(PROTECTION, data.audit, data.erase_events, data.backup, data.restore)
_add(ALONE, running.edge)
for name, role in ROLES.items():
    app.command(name, help=f"{role.job}.", rich_help_panel=ALONE)(running.alone(name))

people_app, train_app = _group("Who is enrolled."), _group("Rebuild a model.")
people_app.command("list")(people.list_people)
people_app.command("set")(people.set_person)
people_app.command()(people.export)
people_app.command()(people.erase)
train_app.command("gait")(train.gait)
train_app.command("light")(faces.train_light)
cameras_app = typer.Typer()
cameras_app.callback(invoke_without_command=True)(cameras.cameras)
cameras_app.command("test")(cameras.try_camera)
cameras_app.command()(cameras.pair)
app.add_typer(cameras_app, name="cameras", rich_help_panel=SETTING_UP)
app.add_typer(people_app, name="people", rich_help_panel=EVERY_DAY)
alerts_app = _group("Messages to a phone.")
alerts_app.command("test")(site.try_alerts)
app.add_typer(alerts_app, name="alerts", rich_help_panel=SETTING_UP)
_add_accounts("user", "Who may sign in to the console.", accounts.add_user)
_add_accounts("token", "Which programs may use the API.", accounts.add_token)
app.add_typer(train_app, name="train", rich_help_panel=SETTING_UP)


def _hide_passwords() -> None:
    """Any user of the machine can read a command line, and an address on it may hold one."""
    if (harmless := list(map(shown, sys.argv))) != sys.argv:
        from setproctitle import setproctitle

        setproctitle(" ".join(harmless))


def main() -> None:
    # Our matrices are small, and idle BLAS threads spin on cores that other processes need.
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    _hide_passwords()
    try:
        app(prog_name="thermogait")
    except UserError as error:
        complain(str(error))
        sys.exit(error.exit_status)
    except sqlite3.DatabaseError as error:
        passing = isinstance(error, sqlite3.OperationalError)
        advice = "Check the disk, and try again." if passing else "Restore it from a backup."
        complain(f"The site's database, site.db, cannot be used: {error}. {advice}")
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        sys.exit(1)
