import pytest

from nnviz.document import edits
from nnviz.document.open_document import Document
from nnviz.document.undo import MAX_STEPS, Moment, UndoStack

XOR_BYTES = 33 * 4
"""The untrained 2-8-1 network in float32."""


def moment_of(project):
    return Moment(project, Document(None))


def undo_all(stack, now):
    labels = []
    while stack.undo_label:
        labels.append(stack.undo_label)
        now = stack.undo(now)
    return labels


def test_undo_and_redo_give_back_the_very_projects(trained_xor):
    stack, before, after = UndoStack(), moment_of(trained_xor), moment_of(edits.reset(trained_xor))
    stack.record("Reset", before)
    assert stack.undo(after) is before
    assert (stack.undo_label, stack.redo_label) == (None, "Reset")
    assert stack.redo(before) is after


def test_a_new_edit_ends_redo(trained_xor):
    stack, moment = UndoStack(), moment_of(trained_xor)
    stack.record("First", moment)
    stack.undo(moment)
    stack.record("Second", moment)
    assert stack.redo_label is None


@pytest.mark.parametrize(
    ("budget", "kept"), [(3 * XOR_BYTES, "edc"), (3 * XOR_BYTES - 1, "ed"), (0, "e")]
)
def test_the_oldest_steps_give_way_to_the_budget(trained_xor, budget, kept):
    stack = UndoStack(budget)
    for label in "abcde":
        stack.record(label, moment_of(edits.reset(trained_xor)))
    assert undo_all(stack, moment_of(trained_xor)) == list(kept)


def test_steps_that_share_their_weights_are_limited_by_number_alone(trained_xor):
    stack = UndoStack(3 * XOR_BYTES)
    for rate in range(1, MAX_STEPS + 10):
        stack.record("Rate", moment_of(edits.change_settings(trained_xor, learning_rate=rate)))
    assert len(undo_all(stack, moment_of(trained_xor))) == MAX_STEPS
