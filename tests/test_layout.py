"""The imports of the package run one way only, as docs/code.md lists the folders."""

import ast
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import muehle

PACKAGE = Path(muehle.__file__).parent
# The layers run from top to bottom. The parts on one line do not import each other.
LAYERS = [
    "cli",
    "web bench",
    "study",
    "play",
    "sampling proof",
    "upkeep",
    "database",
    "search",
    "reading",
    "solving.solve solving.counting",
    "solving.full solving.compact",
    "solving.running",
    "solving.planning",
    "arrays",
    "tables",
    "notation",
    "game",
    "native",
    "support",
]
LEVELS = {part: level for level, line in enumerate(LAYERS) for part in line.split()}


def is_in(module, part):
    return f"{module}.".startswith(f"muehle.{part}.")


@cache
def imports():
    """Map each module to those of ours that it imports, at its top or inside a function."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path for path in PACKAGE.glob("*/**/*.py")
    }
    paths = {module.removesuffix(".__init__"): path for module, path in paths.items()}
    found = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                origin = getattr(node, "module", "")
                names = (f"{origin}.{alias.name}".lstrip(".") for alias in node.names)
                found[module] |= {name if name in paths else origin for name in names if name.startswith("muehle.")}
    return found


def all_imports(part):
    """Find the modules that a part imports, directly or not."""
    found = [module for module in imports() if is_in(module, part)]
    for module in found:  # the list grows meanwhile
        found += imports()[module].difference(found)
    return found


def test_imports_run_down_the_list():
    def part_of(module):
        [part] = [part for part in LEVELS if is_in(module, part)]
        return part

    pairs = {(part_of(module), part_of(other)) for module, others in imports().items() for other in others}
    assert ("cli", "database") in pairs
    assert [(upper, lower) for upper, lower in pairs if upper != lower and LEVELS[upper] >= LEVELS[lower]] == []


def test_no_modules_import_each_other_in_a_circle():
    order = list(TopologicalSorter(imports()).static_order())
    assert order.index("muehle.support.messages") < order.index("muehle.support.errors")


@pytest.mark.parametrize("part", ["web", "study", "play", "sampling", "proof", "upkeep", "database"])
def test_nothing_that_reads_or_checks_tables_imports_a_solver(part):
    assert [module for module in all_imports(part) if is_in(module, "solving")] == []


def test_the_proof_shares_no_move_logic_with_the_reading_core():
    """A checker that made the same mistakes as the code that it checks would prove nothing."""
    provers = all_imports("proof.full") + all_imports("proof.compact")
    assert [
        module for module in provers if any(is_in(module, part) for part in ("arrays", "reading", "database"))
    ] == []
    assert "muehle.arrays.generator" in all_imports("reading.core")


def test_files_share_a_name_only_if_they_do_the_same_job():
    """They do so for the two kinds of table, for the stages of a solver, or as a function and its command."""
    folders = defaultdict(list)
    for path in PACKAGE.glob("*/**/[a-z]*.py"):
        if path.parent.name != "cli":
            folders[path.name].append(path.parent.relative_to(PACKAGE).parts)
    shared = {name: found for name, found in folders.items() if len({parts[0] for parts in found}) > 1}
    assert sorted(shared) == ["kernels.py"]
