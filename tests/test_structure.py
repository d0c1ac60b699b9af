"""Rules of the code that import-linter can't hold."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
STATE = {"workspace", "outlook", "results", "stepper", "lab", "tutor", "desk", "player", "autosave"}


@pytest.fixture(scope="module")
def trees():
    paths = {path.relative_to(ROOT).with_suffix(""): path for path in ROOT.glob("nnviz/**/*.py")}
    return {
        ".".join(name.parts).removesuffix(".__init__"): ast.parse(path.read_text("utf-8"))
        for name, path in paths.items()
    }


def is_state(node):
    return getattr(node, "attr", getattr(node, "id", "")).lstrip("_") in STATE


def test_only_its_own_methods_change_a_part_of_the_desk_or_emit_its_signals(trees):
    found = [
        f"{name}: {ast.unparse(node)}"
        for name, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and (
            (isinstance(node.ctx, ast.Store) and is_state(node.value))
            or (node.attr == "emit" and is_state(getattr(node.value, "value", None)))
        )
    ]
    assert found == []


def test_no_modules_import_each_other_in_a_circle(trees):
    """A package may offer its modules under its own name, so the packages are left out."""
    modules = {name for name in trees if not any(each.startswith(f"{name}.") for each in trees)}
    imports = {
        name: {
            target
            for node in ast.walk(trees[name])
            if isinstance(node, ast.ImportFrom)
            for target in (node.module, *(f"{node.module}.{each.name}" for each in node.names))
            if target in modules
        }
        for name in modules
    }
    assert "nnviz.gui.state.workspace" in imports["nnviz.gui.main_window"]
    TopologicalSorter(imports).prepare()  # Raises an error that names the circle.
