"""The dialogue of `muehle play`."""

import os
import sys
from pathlib import Path

from muehle.cli.common import say
from muehle.cli.review import print_reasons
from muehle.cli.terminal import print_position, print_wrapped
from muehle.database.answer import are_level, best_moves
from muehle.database.database import Database
from muehle.game.owed_capture import completions, in_the_middle_of
from muehle.game.position import PASS, SIDE_NAMES, Move, Position, capturable, taking
from muehle.game.variant_file import title_of
from muehle.notation.foreign import digit_first, respelt
from muehle.notation.move_text import MissingCaptureError, parse_move
from muehle.notation.saving import add_game
from muehle.notation.wording import verdict
from muehle.play.explanations import Explainer
from muehle.play.judging import AnalysedMove
from muehle.play.training import Ending, TrainingGame
from muehle.study.remarks import warning
from muehle.support.errors import InputError, ResourceError
from muehle.support.language import localised, translate
from muehle.support.messages import Message
from muehle.support.text import plain

_HELP = Message("Type a move (d6, d6-d5, d6xa1), or: hint, moves, undo, draw, resign, board, save FILE, help, quit.")
_KEYWORDS = (
    *(Message("hint"), Message("moves"), Message("undo"), Message("draw"), Message("resign"), Message("board")),
    *(
        Message("save"),
        Message("help"),
        Message("quit"),
        Message("yes"),
        Message("no"),
        Message("why"),
        Message("none"),
    ),
    Message("y"),
)
"""The words that can be typed at a prompt, in English or in the user's language."""


class TerminalGame:
    """A training game at a prompt. A `coach` speaks up before a mistake is played."""

    def __init__(self, database: Database, training: TrainingGame, coach: bool) -> None:
        self._database, self._training, self._coach = database, training, coach

    def run(self) -> None:
        training = self._training
        say("{title}. You are {side}.", title=title_of(self._database.variant), side=SIDE_NAMES[training.colour])
        say("{help}", help=_HELP)
        if training.goal == "win":
            say("Drill: this position is won. Win it.")
        elif training.goal == "draw":
            say(
                "Drill: this position is drawn. Hold it for {moves_to_hold} moves, then type: draw",
                moves_to_hold=training.moves_to_hold,
            )
        self._reply()
        while True:
            try:
                side = translate(SIDE_NAMES[training.colour])
                prompt = localised("undo, save FILE or quit> ") if training.ending else f"{side}> "
                if not self._obey(_ask(prompt)):
                    return
            except (InputError, ResourceError) as error:
                say("Not possible: {error}", error=error)
            except EOFError:
                print()
                return

    def save(self, path: Path) -> None:
        add_game(path, self._training.game)
        say("Added the game to {path}.", path=path)

    def _obey(self, line: str) -> bool:
        """Carry out one line of input, and return whether to go on."""
        word, _, rest = line.partition(" ")
        training, position = self._training, self._training.position
        match _keyword(word):
            case "quit" | "exit" | "q":
                return False
            case "help" | "?" | "":
                say("{help}", help=_HELP)
            case "board":
                self._show()
            case "undo":
                training.take_back()
                self._show()
            case "save":
                if not (name := rest.strip(" \"'") or _ask(localised("File name> "))):
                    raise InputError("give a file name, like: save game.pgn")
                self.save(Path(os.path.expanduser(name)))  # noqa: PTH111 - Path.expanduser raises for an unknown user
            case _ if training.ending:
                raise InputError("the game is over.")
            case "resign":
                training.resign()
                self._show_ending()
            case "draw":
                self._offer_draw()
            case "moves":
                print(" ".join(map(str, position.legal_moves())))
            case "hint":
                self._hint()
            case _:
                if move := _read_move(position, line):
                    self._play(move)
        return True

    def _hint(self) -> None:
        answer = self._database.query(self._training.position, line=False)
        said = verdict(answer.position, answer.value, answer.ends_in)
        best = [entry.move for entry in best_moves(answer.moves)]
        if answer.value.outcome == "loss" and are_level(answer.moves):
            say("{verdict}. Every move loses.", verdict=said)
        else:
            say("{verdict}. Best: {best}", verdict=said, best=" ".join(map(str, best)))
        for sentence in Explainer(self._database, answer.position).on_a_move(best[0]):
            print_wrapped(translate(sentence))

    def _play(self, move: Move) -> None:
        if self._coach and (judged := self._training.judge(move)).verdict == "mistake" and self._takes_back(judged):
            say("It is taken back. Try again.")
            return
        self._training.play(move)
        self._reply()

    def _takes_back(self, mistake: AnalysedMove) -> bool:
        """Warn of a mistake, and ask whether the player takes it back.

        The right moves are shown only on request, so that the player can find them unaided.
        """
        print_wrapped(localised("Coach: {warning}", warning=warning(mistake)), meaning="mistake")
        while True:
            match _keyword(_ask(localised("Take it back (yes, no or why; Enter is yes)> "))):
                case "yes" | "y" | "undo" | "":
                    return True
                case "no" | "n":
                    return False
                case "why" | "hint" | "?":
                    print_reasons(self._training.game.start, mistake)
                case "quit" | "exit" | "q":
                    raise EOFError

    def _offer_draw(self) -> None:
        if self._training.offer_draw():
            self._show_ending()
        elif moves := self._training.moves_to_hold:
            say("Your opponent plays on. Moves still to hold: {moves}.", moves=moves)
        else:
            say("Your opponent declines the draw.")

    def _reply(self) -> None:
        side = SIDE_NAMES[self._training.position.turn]
        if move := self._training.reply():
            say("{side} plays {move}.", side=side, move=move)
        self._show()

    def _show(self) -> None:
        print()
        print_position(self._training.position)
        self._show_ending()
        if not self._training.ending and self._training.position.legal_moves() == [PASS]:
            say("You have no move. Type: pass")

    def _show_ending(self) -> None:
        if ending := self._training.ending:
            print(_last_words(self._training.position, ending))
        if (passed := self._training.reached_goal) is not None:
            print(localised("You have passed the drill.") if passed else localised("You have not passed the drill."))


def _last_words(position: Position, ending: Ending) -> str:
    if result := position.result():
        return localised("Game over: {verdict}.", verdict=verdict(position, result))
    return {
        "repetition": localised("Game over: Draw by the third repetition."),
        "agreement": localised("Game over: Draw by agreement."),
        "resignation": localised("Game over: You have resigned."),
    }[ending.reason]


def _keyword(text: str) -> str:
    """Return the English keyword that `text` stands for, or else the text in lower case. An ü may be typed as ue."""

    def folded(word: str) -> str:
        return word.lower().replace("ü", "ue")

    return next((keyword for keyword in _KEYWORDS if folded(translate(keyword)) == folded(text)), text.lower())


def _ask(prompt: str) -> str:
    answer = plain(input(prompt)).strip()
    if not sys.stdin.isatty():
        print()
    return answer


def _read_move(position: Position, text: str) -> Move | None:
    """Parse a move, and ask which stones it takes if it does not say. Return None if the player takes it back."""
    try:
        move = parse_move(position, text)
    except MissingCaptureError as error:
        move = error.begun
    while choices := completions(position, move):
        victims = position.variant.board.names(capturable(position.variant, in_the_middle_of(position, move).sides[1]))
        declining = localised("; none takes nothing") if move in position.legal_moves() else ""
        stones = " ".join(victims) + declining
        answer = _ask(localised("A mill! Take which stone ({stones}; Enter takes the move back)> ", stones=stones))
        if not (answer := digit_first.respell(respelt(answer).lower().replace(" ", "").strip("\"'"))):
            return None
        if declining and _keyword(answer) == "none":
            break
        named = (choice for choice in choices if answer in (str(choice), str(choice).removeprefix(str(move))))
        if (victim := answer.removeprefix("x")) in victims:
            move = taking(move, [*move.captures, victim])
        elif whole := next(named, None):
            return whole
        else:
            say("That is not one of the stones that you may take.")
    return move
