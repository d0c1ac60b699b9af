import pytest

from nnviz import AvgPool, BatchNorm, Conv, Dropout, InputError, Layer, MaxPool
from nnviz.document.layer_text import layer_text, layers_text, read_layers

WRITTEN = {
    "200:relu": Layer(200, "relu"),
    "conv:32:3:relu": Conv(32, 3, "relu"),
    "conv:4:5:tanh:padding=2": Conv(4, 5, "tanh", padding=2),
    "conv:4:5:tanh:stride=2:padding=1": Conv(4, 5, "tanh", 2, 1),
    "maxpool:2": MaxPool(2),
    "avgpool:3": AvgPool(3),
    "dropout:0.25": Dropout(0.25),
    "batchnorm": BatchNorm(),
    "batchnorm:relu": BatchNorm("relu"),
}


def test_each_kind_is_read_and_written():
    assert read_layers(",".join(WRITTEN)) == list(WRITTEN.values())
    assert [layer_text(layer) for layer in WRITTEN.values()] == list(WRITTEN)


def test_case_spaces_hyphens_and_the_order_of_named_settings_do_not_matter():
    typed = (
        " Conv : 4 : 5 : Leaky-ReLU : Padding = 1 : stride=2 , Max-Pool:2, batch_norm ,dropout:.5"
    )
    assert read_layers(typed) == [
        Conv(4, 5, "leaky_relu", 2, 1),
        MaxPool(2),
        BatchNorm(),
        Dropout(0.5),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("conv:32:3", "'conv:32:3' is not a layer.* conv:32:3:relu"),
        ("conv:32:3:relu:2", "not a layer.*stride=2"),
        ("conv:32:3:relu:dilation=2", "not a layer"),
        ("conv:32:3:relu:stride=1:stride=2", "not a layer"),
        ("pool:2", "'pool:2' is not a layer.* maxpool:2"),
        ("conv2d:32", "'conv2d:32' is not a layer"),
        ("maxpool", "not a layer"),
        ("8:relu,", "'' is not a layer"),
        ("conv:32:3x3:relu", "whole number, not '3x3'"),
        ("conv:32:3:relu:padding=same", "whole number, not 'same'"),
        ("dropout:50", "less than 1, not 50"),
        ("dropout:0,5", "decimal point"),
    ],
)
def test_what_is_no_layer_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_layers(text)


def test_a_transformer_block_is_seven_layers_at_the_width_that_it_reads():
    long = "embed:6,context:2,layernorm,attention:4,add:2,layernorm,48:relu,12:identity,add:3"
    assert read_layers("embed:6,context:2, Transformer : 4") == read_layers(long)
    assert layers_text(read_layers(long)) == "embed:6,context:2,transformer:4"
    other = long.replace("48:relu", "40:relu")
    assert layers_text(read_layers(other)) == other
    with pytest.raises(InputError, match="an embedding must come before it"):
        read_layers("transformer:4")
