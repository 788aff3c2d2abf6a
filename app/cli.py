"""The `gainwood` command."""

import argparse
import logging
import signal
import sys
from collections.abc import Sequence
from contextlib import closing

from pydantic import ValidationError

from app.jobs.forker import shared_forker
from app.limits import RequestLimits
from app.settings import Settings
from gainwood import __version__
from gainwood.errors import GainwoodError


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    flags = vars(parser.parse_args(arguments))
    try:
        settings = Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        parser.error("; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors()))
    serve(settings)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("gainwood", description="Decision trees that people can read, check and serve.")
    parser.add_argument("--version", action="version", version=f"gainwood {__version__}")
    command = parser.add_subparsers(required=True, metavar="serve").add_parser(
        "serve",
        help="start the server",
        epilog="Each flag is also a variable: --max-rows is GAINWOOD_MAX_ROWS. A flag wins.",
        allow_abbrev=False,
    )
    limits = command.add_argument_group("limits")
    for name, field in Settings.model_fields.items():
        default = f" Default: {field.default}" if field.default else ""
        group = limits if name in RequestLimits.model_fields else command
        group.add_argument(f"--{name.replace('_', '-')}", metavar="VALUE", help=f"{field.description}{default}")
    return parser


def serve(settings: Settings) -> None:
    """Run the server until it is told to stop."""
    shared_forker()  # it loads while the imports below do
    # Imported late, so that --help and a wrong flag answer sooner.
    import uvicorn

    from app.main import create_app

    _check_database(settings.database_url, settings.database_seconds)
    # Uvicorn stops cleanly, then raises the signal again for whoever handled it before.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    uvicorn.run(
        create_app(settings),
        host=settings.host,
        port=settings.port,
        log_level=settings.log_level,
        access_log=False,
        timeout_graceful_shutdown=settings.shutdown_seconds,
    )


def _check_database(url: str, seconds: float) -> None:
    """Open the database once, so that the likeliest reason not to start is one line, and no traceback."""
    from app.registry.database import Database

    logging.disable(logging.WARNING)  # or the cause would be said twice
    try:
        with closing(Database(url, seconds)) as database:
            database.migrate()
    except ModuleNotFoundError:
        sys.exit("gainwood: PostgreSQL needs its driver. Install Gainwood with the extra postgres.")
    except GainwoodError as error:
        cause = getattr(error.__cause__, "orig", None)  # the driver's own words, which hold no password
        sys.exit(f"gainwood: The database can't be used ({cause}). Check database_url." if cause else error.detail)
    finally:
        logging.disable(logging.NOTSET)
