"""Adding a game to a file of games, so that the file reads back with all earlier games and the new one whole."""

import codecs
from contextlib import suppress
from pathlib import Path

from muehle.notation.games import Game
from muehle.notation.pgn import write_pgn
from muehle.notation.records import MAX_FILE_BYTES, split_records
from muehle.support.errors import InputError
from muehle.support.output import writing_to
from muehle.support.result_files import FileKind, is_stream, result_file
from muehle.support.text import decode, encoding_of

_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def add_game(path: Path, game: Game, *, only_check: bool = False) -> None:
    """Append a game as PGN, in the file's own encoding. With `only_check`, just raise if that cannot be done."""
    if "\0" in str(path):
        raise InputError("give a file name, like: save game.pgn")
    if is_stream(path):
        if not only_check:
            with result_file(path, FileKind(())) as stream:
                stream.write(f"{write_pgn(game)}\n".encode())
        return
    with writing_to(path), path.open("a+b", buffering=0) as file:
        file.seek(0)
        addition = _addition(path, file.read(MAX_FILE_BYTES + 1), write_pgn(game))
        size = file.seek(0, 2)
        try:
            while addition and not only_check:
                addition = addition[file.write(addition) :]
        except BaseException:
            with suppress(OSError):
                file.truncate(size)
            raise


def _addition(path: Path, earlier: bytes, pgn: str) -> bytes:
    """Return the bytes that add a game to the `earlier` ones. Raise unless the two then read back as they did apart."""
    encoding = _BYTE_ORDERS.get(earlier[:2]) or encoding_of(earlier).removesuffix("-sig")
    addition = (f"\n\n{pgn}" if earlier else pgn).encode(encoding, "replace")
    if len(earlier + addition) > MAX_FILE_BYTES:
        raise InputError("{name} would be larger than the limit of {limit:,} bytes.", name=path, limit=MAX_FILE_BYTES)
    before, [new] = list(split_records(decode(earlier))), split_records(pgn)
    *kept, added = split_records(decode(earlier + addition))
    holds_games = not before or path.suffix.lower() == ".pgn" or any(game.moves and not game.fault for game in before)
    reads_back = [len(game.moves) for game in (*kept, added)] == [len(game.moves) for game in (*before, new)]
    if not (holds_games and reads_back and added.tags == new.tags):
        raise InputError(
            "{path} is not a file of games to which this one can be added. Choose another name.", path=path
        )
    return addition
