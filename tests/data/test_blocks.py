import numpy as np
import pytest
from numpy.testing import assert_array_equal

from nnviz import InputError
from nnviz.data.tables.blocks import block_text, read_block


@pytest.mark.parametrize(
    "text",
    [
        "0.5\t-2\n1234.5\t4",
        "\ufeff0,5\t−2\r\n1.234,5\t4\r\n\r\n",
        "0,5;-2\n1\u00a0234,5;4",
        "0.5\t\u20132\n1'234.5\t4",
        '0.5,-2\n"1,234.5",4',
        "1/2  -2\n1.2345e3  4",
        "[0.5 -2; 1234.5 4]",
        "array([[0.5, -2],\n [1234.5, 4]], dtype=float32)",
        "Weights\n\tn1\tn2\nbias\t0.5\t-2\nx1\t1234.5\t4",
        "0.5\t\t-2\n\n1234.5\t\t4",
        "| a | b |\n|---|---|\n| 0.5 | -2 |\n| 1234.5 | 4 |",
        "```csv\n0.5,-2\n1234.5,4\n```\n",
        "\uff10\uff0e\uff15\t\uff0d2\n1234.5\t4",
    ],
)
def test_a_block_is_read_as_people_copy_it(text):
    assert read_block(text, [(2, 2)], "W is 2 × 2").tolist() == [[0.5, -2], [1234.5, 4]]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,5\n", [[0.5]]),
        ("0, 5", [[0, 5]]),
        ("1,234\t0,5", [[1.234, 0.5]]),
        ("d,e\na | 1.234,5", [[1234.5]]),
    ],
)
def test_a_comma_between_digits_is_a_decimal_mark_where_that_fits(text, values):
    assert read_block(text, [(1, 2), (1, 1)], "").tolist() == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\t2\t3\t4", "W is 1 × 3, but what was pasted is 1 × 4"),
        ("1\t2\t3\n4\t5", "different lengths"),
        ("", "no numbers"),
        ("1\tnan\t3", "Row 1, column 2 must be a finite number"),
        ("1\t\t3", "Row 1, column 2"),
        ("#DIV/0!\t2\t3", "Row 1, column 1"),
        ("1.2.3\t2\t3", "Row 1, column 1"),
        ("#N/A\t#N/A\t#N/A\n1\t2\t3", "is 2 × 3"),
        ("0.5\t1,234\t3", "column 2: '1,234' could be a decimal or 1234"),
        ("0,5\t1.234\t3", "column 2: '1.234' could be a decimal or 1234"),
    ],
)
def test_a_faulty_block_is_refused_even_where_a_part_of_it_would_fit(text, cause):
    with pytest.raises(InputError, match=cause):
        read_block(text, [(1, 3), (1, 2)], "W is 1 × 3")


def test_a_copied_block_comes_back_exactly():
    values = np.random.default_rng(0).normal(size=(4, 3)) * [1e-9, 1, 1e20]
    assert_array_equal(read_block(block_text(values), [(4, 3)], ""), values)


def test_a_row_is_not_taken_for_one_number_with_its_thousands_set_apart():
    assert read_block("1,20,300.5", [(1, 1), (1, 3)], "").tolist() == [[1, 20, 300.5]]
