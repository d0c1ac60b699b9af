from itertools import combinations

import numpy as np
import pytest
from colorspacious import cspace_convert
from PIL.ImageColor import getrgb

from nnviz.explain.colors import DARK, LIGHT

pytestmark = pytest.mark.parametrize("colors", [LIGHT, DARK], ids=["light", "dark"])


@pytest.mark.parametrize(
    ("kind", "severity"),
    [("protanomaly", 0), ("protanomaly", 100), ("deuteranomaly", 100), ("tritanomaly", 100)],
)
def test_ten_classes_stay_apart_for_color_blind_eyes(colors, kind, severity):
    eyes = {"name": "sRGB1+CVD", "cvd_type": kind, "severity": severity}
    seen = cspace_convert(np.array([getrgb(each) for each in colors.classes]) / 255, eyes, "sRGB1")
    lab = cspace_convert(seen.clip(0, 1), "sRGB1", "CIELab")
    assert len(lab) == 10
    assert min(np.linalg.norm(a - b) for a, b in combinations(lab, 2)) > 15


def test_text_has_the_contrast_that_wcag_asks_for(colors):
    def luminance(color):
        return cspace_convert(getrgb(color), "sRGB255", "XYZ1")[1] + 0.05

    for text in (colors.ink, colors.muted, colors.refusal):
        for ground in (colors.card, colors.page):
            dark, light = sorted(map(luminance, (text, ground)))
            assert light / dark > 4.5
