"""Imports run one way only, as docs/method.md lists the folders."""

import ast
from pathlib import Path

import muehle

PACKAGE = Path(muehle.__file__).parent
# Top to bottom. The folders of one line do not import each other.
LAYERS = [
    "cli",
    "web",
    "bench engine",
    "study",
    "sampling proof",
    "database",
    "retrograde.solve retrograde.prune",
    "retrograde.depths retrograde.sets",
    "retrograde.running",
    "retrograde.planning retrograde.huffman",
    "arrays",
    "tables",
    "notation",
    "game",
    "native",
    "support",
]
LEVELS = {part: level for level, line in enumerate(LAYERS) for part in line.split()}
MAY_SOLVE = ("cli", "bench", "retrograde")


def part_of(module):
    [part] = [part for part in LEVELS if f"{module}.".startswith(f"muehle.{part}.")]
    return part


def imports():
    """Each part of the package with each other part that it imports, at the top of a file or inside a function."""
    found = set()
    for path in PACKAGE.glob("*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                names = [".".join(filter(None, (getattr(node, "module", ""), alias.name))) for alias in node.names]
                module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
                found |= {(part_of(module), part_of(name)) for name in names if name.split(".")[0] == "muehle"}
    return {(importer, imported) for importer, imported in found if importer != imported}


def test_imports_run_down_the_list():
    assert ("cli", "database") in imports()
    assert [(importer, imported) for importer, imported in imports() if LEVELS[importer] >= LEVELS[imported]] == []


def test_nothing_that_reads_or_checks_tables_imports_the_solver():
    """A checker that shared the solver's move logic would prove nothing."""
    solving = {importer for importer, imported in imports() if imported.startswith("retrograde")}
    assert [importer for importer in solving if not importer.startswith(MAY_SOLVE)] == []
