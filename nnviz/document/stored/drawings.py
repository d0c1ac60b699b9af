"""The drawings that a project was taught, in its file."""

from nnviz.data.handwriting.drawings import Drawing, points_of
from nnviz.data.inputs import Digits
from nnviz.document.stored.arrays import Arrays, checked
from nnviz.document.stored.records import DrawingsRecord
from nnviz.document.taught import NOTHING, Correction, Taught


def pack_drawings(taught: Taught) -> tuple[DrawingsRecord | None, Arrays]:
    if not (taught.drawings or taught.are_classes or taught.correction):
        return None, {}
    labels = tuple(each.label for each in taught.drawings)
    arrays = {"drawings.x": points_of(taught.drawings, labels).stored}
    if taught.correction:
        arrays["drawings.before"], arrays["drawings.after"] = taught.correction
    return DrawingsRecord(labels, taught.are_classes, taught.is_pending), arrays


def unpack_drawings(record: DrawingsRecord | None, arrays: Arrays) -> Taught:
    if record is None:
        return NOTHING
    x = checked(arrays, "drawings.x", len(record.labels), Digits().size, kind="u")
    drawings = tuple(map(Drawing, record.labels, map(bytes, x)))
    correction = None
    if "drawings.after" in arrays:
        after = checked(arrays, "drawings.after", None, None)
        correction = Correction(checked(arrays, "drawings.before", *after.shape), after)
    return Taught(drawings, record.are_classes, record.is_pending, correction)
