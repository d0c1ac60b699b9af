"""Each point knows the file or the row that it came from."""

import numpy as np
import pytest
from PIL import Image

import nnviz
from nnviz.data.splitting import with_validation


def reopened(data, tmp_path):
    nnviz.save(nnviz.Project.create(with_validation(data, 0.25)), tmp_path / "a.nnviz")
    return nnviz.load(tmp_path / "a.nnviz").data


@pytest.mark.parametrize(
    ("rows", "is_untidy"), [(60, False), (60, True), (9000, False), (9000, True)]
)
def test_a_row_has_its_number_in_the_file(tmp_path, rows, is_untidy):
    lines = ["Ward B", "", "size,kind"] if is_untidy else ["size,kind"]
    for i in range(rows):
        lines += ["", "0.25,"] if is_untidy and i % 17 == 5 else []
        lines.append(f"{len(lines) + 1}.5,{'ab'[i % 2]}")
    (tmp_path / "a.csv").write_text("\n".join(lines) + "\n")
    splits = reopened(nnviz.load_data(tmp_path / "a.csv"), tmp_path).splits.values()
    assert sum(map(len, splits)) == rows
    for split in splits:
        assert list(map(split.name, range(len(split)))) == [f"row {int(x)}" for x in split.x[:, 0]]


def test_a_picture_has_its_name_within_the_folder(tmp_path):
    for gray in range(20):
        (folder := tmp_path / "pets" / ("cats", "größe")[gray % 2]).mkdir(
            parents=True, exist_ok=True
        )
        Image.fromarray(np.full((4, 4), 10 * gray, np.uint8)).save(folder / f"{gray}.png")
    for split in reopened(nnviz.load_data(tmp_path / "pets"), tmp_path).splits.values():
        wanted = [f"{('cats', 'größe')[g % 2]}/{g}.png" for g in split.stored[:, 0] // 10]
        assert list(map(split.name, range(len(split)))) == wanted
