"""Layers as one line of text, such as conv:8:5:relu,maxpool:2,64:relu."""

from collections.abc import Iterable
from dataclasses import MISSING, Field, fields
from typing import Any

from nnviz.data.numerals import read_number, read_whole_number
from nnviz.engine.layers import KINDS, AnyLayer
from nnviz.engine.layers.context import Context
from nnviz.engine.layers.dense import MAX_WIDTH, Layer
from nnviz.errors import InputError, listing, plain_name, whole_number

TRANSFORMER = "transformer"
FORMS = [*(example for kind in KINDS.values() for example in kind.examples), f"{TRANSFORMER}:4"]


def read_layers(text: str) -> list[AnyLayer]:
    whole_number(text.count(",") + 1, "The number of layers in a list", 1, 1000)
    layers: list[AnyLayer] = []
    for item in [] if plain_name(text) == "none" else text.split(","):
        name, _, heads = item.partition(":")
        if plain_name(name) != TRANSFORMER or not heads:
            layers.append(_read_layer(item))
        elif width := _width_after(layers):
            layers += transformer_block(width, read_whole_number(heads, "The number of heads"))
        else:
            raise InputError(
                "A Transformer block reads a vector for each character, so an embedding must "
                "come before it, as in embed:32,position,transformer:4."
            )
    return layers


def transformer_block(width: int, heads: int) -> list[AnyLayer]:
    text = f"layernorm,attention:{heads},add:2,layernorm,{4 * width}:relu,{width}:identity,add:3"
    return read_layers(text)


def layers_text(layers: Iterable[AnyLayer]) -> str:
    """The seven layers of a Transformer block are written as one."""
    rest, items, done = list(layers), [], list[AnyLayer]()
    while rest:
        heads, width = getattr(rest[:2][-1], "heads", 0), _width_after(done)
        fits = heads and 0 < 4 * width <= MAX_WIDTH
        block = transformer_block(width, heads) if fits else []
        count = len(block) if block and rest[: len(block)] == block else 1
        items.append(f"{TRANSFORMER}:{heads}" if count > 1 else layer_text(rest[0]))
        done, rest = done + rest[:count], rest[count:]
    return ",".join(items) or "none"


def layer_text(layer: AnyLayer) -> str:
    words = [] if isinstance(layer, Layer) else [layer.name]
    for field in fields(layer):
        if (value := getattr(layer, field.name)) != field.default:
            words.append(f"{field.name}={value}" if _goes_by_name(field) else str(value))
    return ":".join(words)


def _width_after(layers: Iterable[AnyLayer]) -> int:
    """The width of the vectors that these layers give, or 0 if none of them sets it."""
    width = 0
    for layer in layers:
        width = layer.units or width * (layer.size if isinstance(layer, Context) else 1)
    return width


def _read_layer(item: str) -> AnyLayer:
    words = item.split(":")
    name = plain_name(words[0]).replace("_", "")
    kind, words = (KINDS[name], words[1:]) if name in KINDS else (Layer, words)
    known = {field.name: field for field in fields(kind)}
    in_order = [word for word in words if "=" not in word]
    by_name = [word.split("=", 1) for word in words if "=" in word]
    places = [name for name, field in known.items() if not _goes_by_name(field)]
    given = dict(zip(places, in_order, strict=False))
    given |= {plain_name(name): value for name, value in by_name}
    needed = {name for name, field in known.items() if field.default is MISSING}
    is_unknown = name[:1].isalpha() and name not in KINDS
    if is_unknown or len(given) != len(words) or not needed <= given.keys() <= known.keys():
        raise InputError(
            f"{item.strip()!r} is not a layer. Give a positive width and an activation, or another "
            f"kind with its settings, as in {listing(FORMS)}. Commas separate layers, so a rate "
            "takes a decimal point. For no hidden layer, write none."
        )
    return kind(**{name: _read_value(known[name], text) for name, text in given.items()})


def _goes_by_name(field: Field[Any]) -> bool:
    """A number that may be left out has no place of its own in the text."""
    return field.default is not MISSING and field.type is not str


def _read_value(field: Field[Any], text: str) -> Any:
    if field.type is str:
        return plain_name(text)
    read = read_number if field.type is float else read_whole_number
    return read(text, f"A layer's {field.name}")
