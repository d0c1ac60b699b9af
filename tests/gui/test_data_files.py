import zipfile

import numpy as np

from nnviz.gui.dialogs.data_chooser import DataChooser
from nnviz.gui.dialogs.table_preview import TablePreview


def confirm(user, kind):
    user.window.findChild(kind).go.click()
    user.settle()


def test_dropped_arrays_that_are_unclear_are_asked_about(user, tmp_path):
    rows = np.arange(30)
    np.savez(tmp_path / "a.npz", sizes=np.c_[rows, rows**2], kind=rows % 2, age=rows % 3)
    user.drop_file(tmp_path / "a.npz")
    chooser = user.window.findChild(DataChooser)
    assert chooser.choices["Inputs"].currentText() == "sizes (30 × 2)"
    chooser.choices["Targets"].setCurrentText("age (30)")
    confirm(user, DataChooser)
    assert (user.project.data.inputs, user.project.data.classes) == (2, ("0", "1", "2"))


def test_a_zipped_table_is_previewed_and_brings_its_test_table(user, tmp_path):
    with zipfile.ZipFile(tmp_path / "shop.zip", "w") as archive:
        for name, rows in ("train.csv", range(30)), ("test.csv", range(30, 37)):
            archive.writestr(
                name, "u,label\n" + "".join(f"{i * i}.5,{'ab'[i % 2]}\n" for i in rows)
            )
    user.drop_file(tmp_path / "shop.zip")
    assert user.window.findChild(TablePreview).summary.text() == "30 rows, 2 columns"
    confirm(user, TablePreview)
    data = user.project.data
    assert (data.name, len(data.train), len(data.test)) == ("shop", 30, 7)
