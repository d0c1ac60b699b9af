"""Rules of the code that import-linter can't hold."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
    for path in (ROOT / "nnviz").rglob("*.py")
}
STATE = {"workspace", "outlook", "results", "stepper", "lab", "tutor", "desk", "player", "autosave"}


def is_state(node):
    return getattr(node, "attr", getattr(node, "id", "")).lstrip("_") in STATE


def test_only_its_own_methods_change_a_part_of_the_desk_or_emit_its_signals():
    found = [
        f"{name}: {ast.unparse(node)}"
        for name, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and (
            (isinstance(node.ctx, ast.Store) and is_state(node.value))
            or (node.attr == "emit" and is_state(getattr(node.value, "value", None)))
        )
    ]
    assert found == []


def test_no_modules_import_each_other_in_a_circle():
    """A package may offer its modules under its own name, so the packages are left out."""
    modules = {name for name in TREES if not any(each.startswith(f"{name}.") for each in TREES)}
    imports = {
        name: {
            target
            for node in ast.walk(TREES[name])
            if isinstance(node, ast.ImportFrom)
            for target in (node.module, *(f"{node.module}.{each.name}" for each in node.names))
            if target in modules
        }
        for name in modules
    }
    assert "nnviz.gui.state.workspace" in imports["nnviz.gui.main_window"]
    TopologicalSorter(imports).prepare()  # Raises an error that names the circle.
