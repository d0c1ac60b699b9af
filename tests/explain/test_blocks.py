"""The tree of blocks, and which of them the canvas closes."""

from itertools import pairwise

import pytest

import nnviz
from nnviz.document.layer_text import read_layers
from nnviz.explain.blocks import all_blocks, blocks_around, blocks_of, name_of
from nnviz.explain.diagram.folding import Focus
from nnviz.explain.diagram.layout import lay_out
from nnviz.explain.formulas.captions import about_closed
from tests.tiny_text import writing_with

NESTED = "6:tanh,6:tanh,6:tanh,add:1,add:3,6:tanh,add:1,6:tanh"
PLAIN = ",".join(["8:tanh"] * 49)
RESIDUAL = "8:tanh" + ",8:tanh,8:tanh,add:2" * 16


def on_spiral(layers):
    return nnviz.Project.create(nnviz.load_data("spiral"), read_layers(layers))


def test_nested_skips_make_a_tree_of_named_blocks():
    architecture = on_spiral(NESTED).architecture
    assert [(each.name, each.first, each.last) for each in all_blocks(architecture)] == [
        ("Block 1", 2, 5), ("Block 1.1", 3, 4), ("Block 2", 6, 7),
    ]  # fmt: skip
    assert [each.number for each in blocks_around(architecture, 3)] == ["1", "1.1"]
    runs = (2, 7), (3, 4), (2, 8), (8, 8)
    assert [name_of(architecture, *run) for run in runs] == [
        "Blocks 1–2", "Block 1.1", "Layers 2–8", "Layer 8",
    ]  # fmt: skip


@pytest.mark.parametrize("layers", [NESTED, PLAIN, RESIDUAL], ids=["nested", "plain", "residual"])
@pytest.mark.parametrize("size", [(560, 266), (762, 362), (1500, 800)])
def test_any_layer_opens_and_all_others_stay_in_sight(layers, size):
    project = on_spiral(layers)
    for b in range(1, project.architecture.depth, 3):
        diagram = lay_out(project, *size, {}, Focus((b, b - 1)))
        assert diagram.is_open(b)
        assert diagram.is_open(b - 1)
        assert [column.layer for column in diagram.columns] == [*range(len(layers.split(",")) + 2)]
        boxes = list(dict.fromkeys(column.head for column in diagram.columns))
        assert all(left.right < right.left for left, right in pairwise(boxes))
        assert boxes[0].left >= 0
        assert boxes[-1].right <= size[0]
        assert all(column.bottom <= size[1] for column in diagram.columns)


def test_a_block_opens_whole_and_the_others_are_stacked():
    diagram = lay_out(on_spiral(RESIDUAL), 762, 362, {}, Focus((21,)))
    assert [column.layer for column in diagram.open_columns] == [0, 20, 21, 22, 50]
    assert [arc.block.name for arc in diagram.arcs] == ["Block 7"]
    assert diagram.cards[-1].layers == range(23, 50)


def test_a_closed_transformer_block_says_what_it_does():
    architecture = writing_with("embed:8,position,transformer:2", 0).architecture
    block = blocks_of(architecture)[0]
    whole, dense_half = (
        " ".join(line[0].source for line in about_closed(architecture, each.layers))
        for each in (block, block.inner[1])
    )
    assert whole.startswith("Click to open transformer block 1 Attention lets")
    assert "skip connection" in dense_half
    assert "Attention" not in dense_half
