from nnviz.data.builtin import shipped
from nnviz.gui.dialogs.table_preview import TablePreview
from nnviz.gui.dialogs.text_preview import TextPreview


def shown(user, kind):
    user.settle()
    (dialog,) = [each for each in user.window.findChildren(kind) if each.isVisible()]
    return dialog


def test_a_dropped_text_is_previewed_and_can_be_read_in_another_way(user, tmp_path):
    (tmp_path / "own.txt").write_text("\n".join(shipped.text("names").split()[::300]))
    user.drop_file(tmp_path / "own.txt")
    preview = shown(user, TextPreview)
    assert "read as a list of 100 lines" in preview.notes.text()
    user.choose(preview.reading, "Read as a table")
    user.choose(shown(user, TablePreview).reading, "Read as prose")
    shown(user, TextPreview).go.click()
    user.settle()
    assert user.project.data.input.is_prose
    assert "own.txt is read as prose" in user.notice
