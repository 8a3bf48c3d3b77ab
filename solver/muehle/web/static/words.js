// Everything that the page says, in English and German.

const WORDS = {
  en: {
    W: "White", B: "Black", empty: "empty",
    variant: "Variant", language: "Language", board: "Board", game: "Game",
    first: "Start (Home)", back: "Back (left arrow)", forward: "Forward (right arrow)", last: "End (End)",
    newGame: "New game", setUp: "Set up", done: "Done", clear: "Clear board", cancel: "Cancel", load: "Load",
    toMove: "To move", whiteInHand: "White in hand", blackInHand: "Black in hand",
    opponent: "The database plays", nobody: "nobody", showValues: "Show values",
    moves: "Moves", mainLine: "Main line", history: "History", paste: "Paste a position or a game",
    drawn: "Draw", repetition: "Draw by the third repetition", unsolved: "not solved",
    wins: (side, plies) => `${side} wins in ${plies} ${plies === 1 ? "ply" : "plies"}`,
    winsSomeTime: (side) => `${side} wins`,
    progress: (event, plies) =>
      `The next ${event} comes ${plies === 1 ? "with this move" : `within ${plies} plies`}`,
    capture: "capture", mill: "mill", orPlacement: (event) => `${event} or placement`,
    quiet: (plies) => `${plies} quiet ${plies === 1 ? "ply" : "plies"}`,
    hasWon: (side) => `${side} has won`,
    turn: (side) => `${side} to move`,
    hands: (white, black) => `In hand: White ${white}, Black ${black}.`,
    win: "win", draw: "draw", loss: "loss",
    mistake: (best) => `Mistake; best was ${best}`, slower: (best) => `Keeps the result; best was ${best}`,
    firstMistake: (side, move, best) => `First mistake: ${side} played ${move}. Best was ${best}.`,
    lineCut: "… (later tables are missing)",
    legend: "+7: the move wins in 7 plies. =: it draws. −8: it loses in 8.",
    quietLegend: "+: the move wins. =: it draws. −: it loses. A number is the quiet plies before the next capture.",
    pickTarget: "Choose where the stone goes.", pickCapture: "A mill! Choose the stone to take.",
    takeNothing: "Take no more", pass: "Pass", limitReached: "Draw by the move limit",
    count: (plies, limit) => `Quiet plies so far: ${plies} of ${limit}.`,
    ranOut: (best) => `Lets the count run out; best was ${best}`,
    editing: "Click a point to change it: white, black, empty.",
    "missing-table": "A table for this position is missing. This command solves it:",
    "damaged-table": "A table is damaged:", "bad-input": "Not accepted:", offline: "The server does not answer.",
  },
  de: {
    W: "Weiß", B: "Schwarz", empty: "leer",
    variant: "Variante", language: "Sprache", board: "Brett", game: "Partie",
    first: "Anfang (Pos1)", back: "Zurück (Pfeil links)", forward: "Vor (Pfeil rechts)", last: "Ende (Ende)",
    newGame: "Neue Partie", setUp: "Aufstellen", done: "Fertig", clear: "Brett leeren", cancel: "Abbrechen",
    load: "Laden", toMove: "Am Zug", whiteInHand: "Weiß auf der Hand", blackInHand: "Schwarz auf der Hand",
    opponent: "Die Datenbank spielt", nobody: "nicht mit", showValues: "Werte zeigen",
    moves: "Züge", mainLine: "Hauptvariante", history: "Verlauf", paste: "Stellung oder Partie einfügen",
    drawn: "Remis", repetition: "Remis durch dreifache Wiederholung", unsolved: "nicht gelöst",
    wins: (side, plies) => `${side} gewinnt in ${plies} ${plies === 1 ? "Halbzug" : "Halbzügen"}`,
    winsSomeTime: (side) => `${side} gewinnt`,
    progress: (event, plies) =>
      `${plies === 1 ? "Mit diesem Zug" : `Innerhalb von ${plies} Halbzügen`} wird ${event}`,
    capture: "geschlagen", mill: "eine Mühle geschlossen", orPlacement: (event) => `${event} oder gesetzt`,
    quiet: (plies) => `${plies} ${plies === 1 ? "stiller Halbzug" : "stille Halbzüge"}`,
    hasWon: (side) => `${side} hat gewonnen`,
    turn: (side) => `${side} am Zug`,
    hands: (white, black) => `Auf der Hand: Weiß ${white}, Schwarz ${black}.`,
    win: "Sieg", draw: "Remis", loss: "Verlust",
    mistake: (best) => `Fehler; am besten war ${best}`, slower: (best) => `Hält das Ergebnis; am besten war ${best}`,
    firstMistake: (side, move, best) => `Erster Fehler: ${side} zog ${move}. Am besten war ${best}.`,
    lineCut: "… (spätere Tabellen fehlen)",
    legend: "+7: Der Zug gewinnt in 7 Halbzügen. =: Remis. −8: Er verliert in 8.",
    quietLegend: "+: Der Zug gewinnt. =: Remis. −: Er verliert. Die Zahl nennt die stillen Halbzüge bis zum Schlagen.",
    pickTarget: "Wähle das Ziel des Steins.", pickCapture: "Mühle! Wähle den Stein, den du schlägst.",
    takeNothing: "Nichts weiter schlagen", pass: "Aussetzen", limitReached: "Remis durch das Zuglimit",
    count: (plies, limit) => `Stille Halbzüge bisher: ${plies} von ${limit}.`,
    ranOut: (best) => `Verpasst das Zuglimit; am besten war ${best}`,
    editing: "Ein Klick ändert einen Punkt: weiß, schwarz, leer.",
    "missing-table": "Für diese Stellung fehlt eine Tabelle. Dieser Befehl berechnet sie:",
    "damaged-table": "Eine Tabelle ist beschädigt:", "bad-input": "Nicht angenommen:",
    offline: "Der Server antwortet nicht.",
  },
};

const GERMAN_TITLES = {
  round: "Rundmühle", three: "3er-Mühle", five: "5er-Mühle", six: "6er-Mühle", seven: "7er-Mühle",
  nine: "9er-Mühle", lasker: "Laskermühle", "morabaraba-draw": "Morabaraba, volles Brett remis",
};

/** Switch to the language asked for, else the browser's, and fill in the page's fixed texts. */
export function setLanguage(wanted) {
  const codes = [wanted, ...navigator.languages].map((code) => code?.slice(0, 2));
  document.documentElement.lang = codes.find((code) => Object.hasOwn(WORDS, code)) ?? "en";
  for (const node of document.querySelectorAll("[data-text]")) node.textContent = say(node.dataset.text);
  for (const node of document.querySelectorAll("[data-label]")) {
    node.setAttribute("aria-label", say(node.dataset.label));
    node.title = say(node.dataset.label);
  }
}

export function say(key, ...details) {
  const words = WORDS[document.documentElement.lang][key];
  return typeof words === "function" ? words(...details) : words;
}

/** A move's value in words: by its plies to the end, or from compact tables by its quiet plies. */
export function sayValue({ value, plies, quiet_plies: quiet }) {
  return say(value) + (plies !== null ? ` in ${plies}` : quiet ? `, ${say("quiet", quiet)}` : "");
}

export function titleOf({ name, title }) {
  return document.documentElement.lang === "de" && Object.hasOwn(GERMAN_TITLES, name) ? GERMAN_TITLES[name] : title;
}
