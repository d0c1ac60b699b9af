import pytest

import nnviz
from nnviz.document import edits
from nnviz.document.open_document import Document


@pytest.mark.parametrize("change", [{"seed": 1}, {"initialization": "small"}])
def test_other_starting_weights_are_asked_about_after_long_training(change):
    trained = nnviz.train(nnviz.Project.create(nnviz.load_data("xor", size=20)), 1)
    anew, document = edits.reset(edits.change_settings(trained, **change)), Document(None)
    assert not document.question_about(trained, anew)
    document.add_training(200)
    assert "Replace the trained weights?" in document.question_about(trained, anew)
    assert not document.question_about(trained, edits.change_settings(trained, l2=0.1))
