"""`users` and `tokens`."""

import sys
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.output import emit, note
from thermogait.service.store.audit import Audit, local_user
from thermogait.service.store.people import clean_name

if TYPE_CHECKING:
    from thermogait.service.store.accounts import Kind

Name = Annotated[str, Argument(metavar="NAME")]
Role = Annotated[
    Literal["viewer", "admin"], Option(help="A viewer can look and review; an admin can do all.")
]


def add_user(name: Name, role: Role = "viewer", folder: options.SiteFolder = None) -> None:
    """Let a person sign in. It asks for their password, or reads a line of standard input."""
    site, name = options.open_site(folder), clean_name(name)
    from thermogait.service.store.accounts import Accounts

    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    with site.database() as database, database.transaction():
        Accounts(database).add_user(name, role, password)
        Audit(database).note(local_user(), "add user", None, f"{name}, {role}")
    note(f"{name} can now sign in at {site.settings.url}, with the role {role}.")


def add_token(
    name: Name,
    role: Role = "viewer",
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
) -> None:
    """Print a new token for a program. It is shown only this once."""
    site, name = options.open_site(folder), clean_name(name)
    from thermogait.service.store.accounts import Accounts

    with site.database() as database, database.transaction():
        token = Accounts(database).add_token(name, role)
        Audit(database).note(local_user(), "add token", None, f"{name}, {role}")
    emit({"name": name, "role": role, "token": token}, as_json, token)


def lister(kind: "Kind") -> Callable[..., None]:
    def list_accounts(folder: options.SiteFolder = None, as_json: options.Json = False) -> None:
        site = options.open_site(folder)
        from thermogait.service.store.accounts import Accounts

        with site.database() as database:
            for each in Accounts(database).all(kind):
                added = datetime.fromtimestamp(each.added_at, site.settings.timezone)
                emit(each._asdict(), as_json, f"{each.name}  {each.role}  added {added:%Y-%m-%d}")

    return list_accounts


def remover(kind: "Kind") -> Callable[..., None]:
    def remove(name: Name, folder: options.SiteFolder = None) -> None:
        from thermogait.service.protection import remove_account

        site = options.open_site(folder)
        with site.database() as database:
            remove_account(site, database, local_user(), kind, clean_name(name))
        note(f"Removed {name}.")

    return remove
