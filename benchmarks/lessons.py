"""Plays the lessons with all of their training, and checks every claim that they make."""

import argparse
import os
import sys

import pytest

FILE = "tests/gui/test_lessons.py"
PLAY = f"{FILE}::test_a_lesson_can_be_played_to_its_end_and_its_claims_hold"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="such as softmax; all, if none is given")
    parser.add_argument("--student", choices=["contrary", "obedient"], default="obedient")
    options = parser.parse_args()
    os.environ["NNVIZ_LESSONS_IN_FULL"] = options.student
    plays = [f"{PLAY}[{name}]" for name in options.names] or [FILE]
    sys.exit(pytest.main(["-n", "0", "-q", "--durations=0", "--durations-min=1", *plays]))
