import pytest

import nnviz


@pytest.fixture(scope="session")
def trained_xor():
    return nnviz.train(nnviz.load("xor"), 30)


@pytest.fixture(scope="session")
def trained_houses():
    return nnviz.train(nnviz.Project.create(nnviz.load_data("houses")), 5)
