"""Readers: each is one thread's handle on the compiled core. Here the core's failures become errors."""

import ctypes
import threading
import time
from collections.abc import Callable, Iterator
from typing import Self

from muehle.arrays.move_rules import move_rules
from muehle.arrays.packed import unpack
from muehle.arrays.style import SEARCH
from muehle.game.position import Position, from_sides
from muehle.native.structs import address_of, new_record
from muehle.reading.core import interface
from muehle.reading.pages import Pages, state_of
from muehle.reading.values import value_of_code
from muehle.support.errors import DamagedTableError, MissingTableError, ResourceError
from muehle.support.forking import holds_off_forks
from muehle.support.messages import Message
from muehle.support.stopping import check_stop
from muehle.tables.both_kinds import Folders
from muehle.tables.stored_file import KeptFiles, ReplacedError

_SECONDS_BETWEEN_LOOKS = 0.002
"""The least time between two checks for changed folders. A check takes as long as a probe, so most probes skip it."""
_MOST_VAIN_TRIES = 100
"""How often in a row a reader starts over, without having read a page, because a file has been replaced."""


class Readers:
    """The cache of one database, and the readers that its threads borrow.

    `cache_size` is a bound in bytes, or None for a cache that grows while memory is spare. `threads` is the most
    threads that a call on arrays may use. None stands for one for each core.
    """

    def __init__(self, folders: Folders, cache_size: int | None, threads: int | None) -> None:
        self.folders, self.cache_size, self.threads = folders, cache_size, threads
        self._pages: Pages | None = None
        self._next_look, self._lock = 0.0, threading.Lock()
        self.idle: list[Reader] = []

    def pages(self) -> Pages:
        """Return the cache. It is a fresh one if a table has been added, replaced or removed meanwhile."""
        pages, now = self._pages, time.monotonic()
        if pages and now < self._next_look:
            return pages
        with self._lock:
            if not self._pages or self._pages.folder_state != state_of(self.folders):
                self._pages = Pages(self.folders, self.cache_size)
            self._next_look = now + _SECONDS_BETWEEN_LOOKS
            return self._pages

    def give_up(self, outdated: Pages | None = None) -> None:
        """Give up the cache. With `outdated`, do so only if that is still the current cache.

        The cache's memory is freed once no reader uses it.
        """
        with self._lock:
            if outdated in (None, self._pages):
                self._pages = None

    def borrow(self) -> "Reader":
        """Lend a reader to this thread, for a `with` block."""
        check_stop()
        try:
            return self.idle.pop()
        except IndexError:
            return Reader(self)


class Reader:
    """A record in which the core works, and the function through which it calls Python."""

    pages: Pages
    """The cache that the record points to. Holding it here keeps it alive. An idle reader has none."""

    def __init__(self, readers: Readers) -> None:
        self._readers, self._rules, self.variant = readers, move_rules(readers.folders.variant), readers.folders.variant
        next(server := self._serve())
        self._callback = ctypes.CFUNCTYPE(None)(server.__next__)
        address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self._search = new_record(SEARCH)
        self.record = new_record(
            interface.READER, rules=address_of(self._rules), search=address_of(self._search), serve=address
        )
        self.handle = address_of(self.record)
        self.moves, self.codes, self.ends, self.ranks, self.line = (
            self.record[name] for name in ("moves", "codes", "ends", "ranks", "line")
        )
        self._failure, self._cache, self._request, self._wanted_count, self._wanted = (
            self.record.base[name].ravel().data for name in ("failure", "cache", "request", "wanted_count", "wanted")
        )
        """Views of the fields that every question or miss uses. They are several times as quick as the record."""
        self.raised: BaseException | None = None
        """The exception that Python has raised while the core was waiting for it."""
        self._vain_tries = 0
        self._files, self._is_lent = KeptFiles(), False
        """A reader that is lent for one call keeps files open until its `with` block ends. `Native` keeps none."""

    def __enter__(self) -> Self:
        self.take_current_cache()
        self._is_lent = True
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        del self.pages
        self._files.close()
        if kind is None or kind is MissingTableError:  # any other error may have caught the record half-way
            self._readers.idle.append(self)

    def take_current_cache(self) -> None:
        self.pages = self._readers.pages()
        self._cache[0] = self.pages.address

    def _serve(self) -> Iterator[None]:
        """Meet the core's request, once for each `next`.

        This is a generator for the sake of Ctrl-C. Python raises that as soon as it runs again, which in a function
        would be before any `try` has begun, and ctypes would print it and carry on.
        """
        while True:
            try:
                while True:
                    yield
                    self._meet_request()
            except GeneratorExit:
                raise
            except BaseException as error:
                self._failure[0], self.raised = interface.IN_PYTHON, self.raised or error
                if not isinstance(error, Exception):
                    self.record["is_stopped"], self.raised = 1, error

    @holds_off_forks
    def _meet_request(self) -> None:
        check_stop()
        try:
            if (request := self._request[0]) == interface.WANTED_PAGES:
                self.pages.fetch(self._wanted[: self._wanted_count[0]], self._files)
                self._vain_tries = 0
            elif request == interface.CURRENT_CACHE:
                self.take_current_cache()
            else:
                self.pages.fill_cell(request)
            self._failure[0] = 0
        except ReplacedError as error:
            self._vain_tries += 1
            if self._vain_tries > _MOST_VAIN_TRIES:
                raise ResourceError(
                    "{path} is another file each time that it is opened. Copy the tables to a local disk.", path=error
                ) from None
            self._readers.give_up(self.pages)
            self._failure[0] = interface.OUTDATED
        finally:
            if not self._is_lent:
                self._files.close()

    def ask(self, function: Callable[..., int], *arguments: int, about: Position | None = None) -> int:
        """Call a function of the core that takes the handle first, and raise if it fails.

        The core knows no colours. Pass the position that the question is `about`, so that an error can name it rightly.
        """
        result = function(self.handle, *arguments)
        while self._failure[0]:
            self.recover(about)
            result = function(self.handle, *arguments)
        return result

    def recover(self, about: Position | None = None) -> None:
        """Raise the error for the core's failure. If the tables have only changed, return for another try."""
        failure, cell = self._failure[0], int(self.record["failed_cell"])
        self._failure[0] = 0
        if failure == interface.MISSING and self.pages.has_appeared(self.pages.sector_of(cell)):
            self._readers.give_up(self.pages)
        elif failure != interface.OUTDATED:
            raise self.error_for(failure, cell, about)
        self.take_current_cache()

    def error_for(self, failure: int, cell: int, about: Position | None = None) -> BaseException:
        """Make the error for a failure that concerns this `cell` of the directory."""
        if failure == interface.IN_PYTHON:
            raised, self.raised = self.raised, None
            return raised or KeyboardInterrupt()  # only a second Ctrl-C can get past `_serve`
        folder, sector = self.pages.folder_of(cell), self.pages.sector_of(cell)
        if failure == interface.MISSING:
            return folder.missing(sector, discarded=folder.file(sector).exists())
        if failure == interface.BEYOND_THE_END:
            with folder.open(sector) as table:
                return table.damaged(Message("it points beyond the end of one of its datasets"))
        sides = unpack(int(self.record["failed_position"]))
        position = about if about and about.sides == sides else from_sides(self.variant, sides)
        if failure == interface.DISAGREEMENT:
            return DamagedTableError(
                "the full and the compact tables in {path} disagree on {position}. Find which is wrong: {command}",
                path=folder.path,
                position=position,
                command=folder.commands.line("verify", "--full"),
            )
        return DamagedTableError(
            "{path} says that {position} is a {value}, but its moves do not bear that out. It, or a table that it "
            "leads to, is wrong. Find which: {command}",
            path=folder.file(sector),
            position=position,
            value=value_of_code(int(self.record["failed_code"])),
            command=folder.commands.line("verify", "--full"),
        )
