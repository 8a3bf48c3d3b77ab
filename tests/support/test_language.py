import ast
import json
import pickle
import re

import polib
import pytest

import muehle
import translations
from helpers import run, run_process
from muehle.cli import cli
from muehle.support.formatting import counted, disk_size
from muehle.support.messages import Message

ENGLISH = re.compile(
    r"(?<![-\w/$'])(the|and|is|of|to|with|has|not|White|Black|moves?|wins?|draw|table|Error)\b(?![-'])"
)
KEYWORDS = re.compile(r"win \(Gewinn\) oder draw|\S*\|\S*|Vorgabe:\s+win|startpos moves")
"""What the help quotes: the values of options, and the engine's protocol."""
GAME = "1. a1 b2 2. a3 c2"


def fields(template):
    return set(re.findall(r"(?<!\{)\{(\w[^}]*)\}", template))


def test_every_message_is_translated_and_compiled():
    """If this fails, run `make translations`, and translate what it adds."""
    source = translations.source_of("de")
    stored, wanted = polib.pofile(str(source)), translations.updated("de")
    assert {entry.msgid for entry in stored} == {entry.msgid for entry in wanted}
    assert [entry.msgid for entry in stored.untranslated_entries()] == []
    assert source.with_suffix(".mo").read_bytes() == stored.to_binary()


def test_a_translation_has_the_fields_of_its_message():
    for entry in polib.pofile(str(translations.source_of("de"))):
        for english, german in zip(
            (entry.msgid, entry.msgid_plural), entry.msgstr_plural.values() or [entry.msgstr], strict=False
        ):
            assert fields(german) == fields(english) or (entry.tcomment and fields(german) < fields(english)), english


def test_no_message_is_filled_in_before_it_can_be_translated():
    for name, call in translations.calls():
        if name in translations.TAKE_A_TEMPLATE and call.args and isinstance(text := call.args[0], ast.JoinedStr):
            assert ast.unparse(text) == "f'{{number:{form}}}'"  # `figure` builds a template, which has no words


@pytest.mark.parametrize(
    ("command", "stdin", "expected"),
    [
        ("variants", "", "9er-Mühle"),
        ("variants nine --limit 40", "", "auf jeden freien Punkt springen"),
        ("solve nine --dry-run", "", "Einträge 27."),
        ("solve three", "", "3er-Mühle: Weiß gewinnt in 7 Halbzügen."),
        ("query six a1 b2", "", "Weiß am Zug. Noch zu setzen: Weiß 5, Schwarz 5."),
        ("analyse - --variant six", GAME, "Halbzug 2, 1... b2? Schwarz macht aus einem Remis einen Verlust."),
        ("openings six a1", "", "Verliert: "),
        ("play six a1 --coach --level 1", "b2\nwarum\nja\ntipp\nzuege\nz9\nzurück\naufgeben\nende", "Das Remis hielt"),
        ("play three", "remis\nhilfe\nboard\nquit", "Remis durch Einigung"),
        ("stats three", "", "Längster Gewinn"),
        ("compare three six", "", "Weiß gewinnt in 7"),
        ("verify three", "", "Kein Fehler gefunden."),
        *((f"{name} --help", "", "Diese Hilfe zeigen") for name in cli.list_commands(None)),
    ],
)
def test_commands_speak_german(db, command, stdin, expected):
    output = run(*command.split(), "--lang", "de", *([] if "--help" in command else ["--db", db]), stdin=stdin).stdout
    assert expected in output
    assert ENGLISH.findall(KEYWORDS.sub("", output)) == []


@pytest.mark.parametrize(
    ("command", "status", "expected"),
    [
        ("query six a1 a1", 2, "Fehler: 1. Zug von Schwarz (a1): a1 ist von Weiß besetzt."),
        ("query neun", 2, "Die Variante 'neun' ist unbekannt."),
        (
            "query seven",
            3,
            "Das leere Brett von seven ist laut Katalog für Weiß gewonnen. Das Fehlende berechnest du so",
        ),
        ("analyse no-such-file", 2, "lässt sich nicht lesen: Datei oder Ordner nicht gefunden."),
        ("solve", 2, "Fehler: Es fehlt das Argument 'VARIANT'."),
        ("play six --level 9", 2, "Ungültiger Wert für '--level': 9 liegt nicht im Bereich"),
        ("", 2, "Diese Hilfe zeigen"),
        ("qery", 2, "Den Befehl 'qery' gibt es nicht. Meinst du 'query'?"),
    ],
)
def test_refusals_are_german(db, command, status, expected):
    result = run_process(*command.split(), env={"MUEHLE_LANG": "de_DE.UTF-8", "MUEHLE_DB": str(db)})
    assert (result.returncode, ENGLISH.findall(result.stderr)) == (status, [])
    assert expected in result.stderr


def test_english_is_the_default_whatever_the_locale_and_the_option_outranks_the_variable():
    assert "Missing argument" in run_process("solve", env={"LANG": "de_DE.UTF-8", "LANGUAGE": "de"}).stderr
    assert "Missing argument" in run_process("--lang=en", "solve", env={"MUEHLE_LANG": "de"}).stderr
    assert "unknown language 'fr'" in run("query", "three", "--lang", "fr", status=2).message


@pytest.mark.parametrize(
    ("command", "stdin", "status"),
    [
        ("analyse - --variant six --json", f"A remark here\n{GAME} 3. a1", 2),
        ("query six --batch -", "a1 b2\nnonsense", 2),
        ("variants six --json", "", 0),
        ("solve six --up-to 4 --memory 1K --repair --dry-run --json", "", 0),
        ("stats three --csv", "", 0),
        ("engine three --seed 1", "nonsense\nposition startpos moves z9\ngo", 2),
    ],
)
def test_output_for_programs_never_changes(db, command, stdin, status):
    english, german = (
        run(*command.split(), "--db", db, "--lang", lang, stdin=stdin, status=status) for lang in ("en", "de")
    )
    assert german.stdout == english.stdout != ""


def test_sheets_and_pgn_follow_the_language(six):
    [game] = muehle.read_games(GAME, "six")
    muehle.set_language("de")
    assert "b2? {Verlust in" in muehle.analyse(six, game).to_pgn()
    sheet = muehle.puzzle_sheet(muehle.find_puzzles(six, 1, difficulty="easy", seed=1))
    assert '<html lang="de">' in sheet
    assert "Aufgaben: 6er-Mühle" in sheet
    assert ENGLISH.findall(re.sub(r"(?s)<style.*?</style>|<.*?>", " ", sheet)) == []


def test_an_error_stays_english_and_can_be_translated_after_a_journey():
    error = muehle.InputError("Read {tables}; none held against a catalogue.", tables=counted(1234, "table"))
    muehle.set_language("de")
    error = pickle.loads(pickle.dumps(error))
    assert json.dumps(error.to_json()["error"]) == '"Read 1,234 tables; none held against a catalogue."'
    assert muehle.translate(error) == "1.234 Tabellen gelesen; keine mit einem Katalog verglichen."
    assert muehle.translate(disk_size(1.5e9)) == "1,5 GB"


def test_users_text_is_neither_translated_nor_taken_for_a_template():
    assert str(muehle.InputError("a {brace}")) == "a {brace}"
    assert muehle.translate(Message("Notice: {text}", text="draw {0}"), "de") == "Hinweis: draw {0}"
    assert muehle.translate("draw", "de") == "draw"
