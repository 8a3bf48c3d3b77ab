"""Puzzles or a repertoire as one HTML file to print, with diagrams in two columns on pages of A4."""

import re
from collections.abc import Iterable
from html import escape

from muehle.game.position import SIDE_NAMES
from muehle.game.variant import Variant
from muehle.game.variant_file import title_of
from muehle.notation.games import Game
from muehle.notation.pgn import numbered
from muehle.notation.svg import svg_diagram
from muehle.notation.wording import counts_of
from muehle.study.openings import OpeningMove, OpeningTree, numbered_on, punishment, transposition, walk
from muehle.study.puzzles import Puzzle
from muehle.support.arguments import as_instance, as_items
from muehle.support.errors import InputError
from muehle.support.language import language, localised, translate
from muehle.support.text import without_controls

_STYLE = """
@page { size: A4; margin: 12mm 15mm; }
body { max-width: 180mm; margin: 0 auto; font: 10.5pt/1.3 sans-serif; color: #000; background: #fff; }
@media screen { body { padding: 8mm; } }
h1, h2 { margin: 0 0 1mm; font-size: 15pt; overflow-wrap: anywhere; }
p { margin: 0; }
main { display: flex; flex-wrap: wrap; }
figure { flex: 1 0 80mm; max-width: 90mm; margin: 3mm 0 0; text-align: center; break-inside: avoid; }
svg { width: 72mm; height: 72mm; display: block; margin: 0 auto; }
small { display: block; font-size: 9pt; }
section { break-before: page; padding-top: 4mm; }
li { margin: 0 0 2.5mm; break-inside: avoid; }
span { white-space: nowrap; }
figure p { margin: 0 3mm 1.5mm; font-size: 9pt; text-align: left; }
footer { margin-top: 6mm; font-size: 9pt; }
"""


def puzzle_sheet(puzzles: Iterable[Puzzle], title: str | None = None) -> str:
    """Return the puzzles as an HTML page that needs no other file. By default its title names the variant."""
    chosen = [as_instance("a puzzle", puzzle, Puzzle) for puzzle in as_items("puzzles", puzzles)]
    if len(variants := {puzzle.position.variant for puzzle in chosen}) != 1:
        raise InputError("a sheet needs at least one puzzle, and all its puzzles must be of one variant.")
    [variant] = variants
    task = localised("Each position has one right move.")
    if variant.rules.mill == "captures":
        task += localised(" If it closes a mill, find the stone to take too.")
    figures = [_figure(number, puzzle) for number, puzzle in enumerate(chosen, 1)]
    solutions = [
        f"<section>\n<h2>{_text(localised('Solutions'))}</h2>\n<ol>",
        *map(_solution, chosen),
        "</ol></section>",
    ]
    heading = localised("Puzzles: {title}", title=title_of(variant)) if title is None else title
    return _page(variant, heading, task, figures, solutions)


def repertoire_sheet(tree: OpeningTree, title: str | None = None) -> str:
    """Return a repertoire as an HTML page that needs no other file, with a diagram for each move to learn."""
    if not as_instance("tree", tree, OpeningTree).colour:
        raise InputError("a sheet shows a repertoire, so the tree needs a colour.")
    variant, side = tree.game.start.variant, SIDE_NAMES[tree.colour or "white"]
    heading = localised("A repertoire for {side}: {title}", side=side, title=title_of(variant))
    task = localised("Each diagram shows the position after the move to learn. Its mirror images are played alike.")
    notes = [f"<p>{_line(punishment(tree.game, move))}</p>" for move in tree.moves if move.mistake]
    figures = [_lesson(tree.game, move) for move in walk(tree.moves) if move.position.turn != tree.colour]
    notes += (
        f"<p>{_line(numbered_on(tree.game, move.line))}: {_line(transposition(tree.game, move.transposes_to))}.</p>"
        for move in walk(tree.moves)
        if move.transposes_to is not None
    )
    return _page(variant, heading if title is None else title, task, figures, notes)


def _page(variant: Variant, title: str, task: str, figures: list[str], ending: list[str]) -> str:
    heading = _text(as_instance("title", title, str))
    name, rules = translate(title_of(variant)), " ".join(map(translate, variant.describe()))
    return "\n".join(
        [
            f'<!DOCTYPE html>\n<html lang="{language()}">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{heading}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
            f"<h1>{heading}</h1>\n<p>{_text(task)}</p>\n<main>",
            *figures,
            "</main>",
            *ending,
            f"<footer><b>{_text(name)}.</b> {_text(rules)}</footer>\n</body>\n</html>\n",
        ]
    )


def _lesson(game: Game, move: OpeningMove) -> str:
    caption = f"<figcaption><b>{_line(numbered_on(game, move.line))}</b></figcaption>"
    notes = [*map(translate, move.why), *(punishment(game, reply) for reply in move.replies if reply.mistake)]
    return f"<figure>{caption}{svg_diagram(move.position)}{''.join(f'<p>{_line(note)}</p>' for note in notes)}</figure>"


def _figure(number: int, puzzle: Puzzle) -> str:
    position = puzzle.position
    task = {
        ("white", "win"): localised("White to move and win"),
        ("black", "win"): localised("Black to move and win"),
        ("white", "draw"): localised("White to move and hold the draw"),
        ("black", "draw"): localised("Black to move and hold the draw"),
    }[position.turn, puzzle.value.outcome]
    difficulty = {"easy": localised("Easy."), "medium": localised("Medium."), "hard": localised("Hard.")}[
        puzzle.difficulty
    ]
    facts = [difficulty, *map(translate, counts_of(position))]
    caption = f"<b>{number}. {_text(task)}</b><small>{_text(' '.join(facts))}</small>"
    return f"<figure><figcaption>{caption}</figcaption>{svg_diagram(position)}</figure>"


def _solution(puzzle: Puzzle) -> str:
    def line(mark: str) -> str:
        first, *rest = puzzle.line
        return _line(numbered(puzzle.position, [f"{first}{mark}", *map(str, rest)]))

    said = [f"<b>{puzzle.solution}</b>."]
    if puzzle.symmetric:
        said.append(localised("By symmetry, also {moves}.", moves=" ".join(map(str, puzzle.symmetric))))
    if puzzle.value.outcome == "win":
        said.append(localised("The win begins: {line}.", line=line("!")))
    else:
        said.append(localised("Every other move loses, for example: {line}.", line=line("?")))
    said += (_line(translate(sentence)) for sentence in puzzle.why)
    return f"<li>{' '.join(said)}</li>"


def _line(text: str) -> str:
    """Write text as HTML that breaks neither at a move's hyphen nor after its number."""
    return " ".join(f"<span>{part}</span>" for part in re.split(r"(?<![0-9.]\.) ", _text(text)))


def _text(text: str) -> str:
    return escape(without_controls(text))
