"""`kc games`."""

import json
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from kc_cli.compiling import quick_start
from kc_cli.options import Json, flag


def games(
    delete: Annotated[
        list[str] | None, flag("ID", "Delete this game first; repeat it for several.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="List only the latest N. [default: all]")
    ] = None,
    as_json: Json = False,
) -> None:
    """List your games, each with the id that kc play --resume and kc review take."""
    with quick_start():
        from kc_play.library import Library
        from kc_play.storage import data_folder

    library = Library(data_folder())
    library.delete(*delete or ())
    listings = library.listings(limit)[0][:limit]
    for notice in library.storage.take_notices():
        print(f"kc: {notice}", file=sys.stderr)
    if as_json:
        print(json.dumps(list(map(asdict, listings)), indent=2))
        return
    width = max((len(listing.id) for listing in listings), default=0)
    lines = "\n".join(f"{listing.id:{width}}  {listing.line}" for listing in listings)
    text = lines or "You have no games. Start one with kc play or kc serve."
    print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
