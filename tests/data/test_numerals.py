import pytest

from nnviz import InputError
from nnviz.data.numerals import read_batch_size, read_number, read_whole_number
from nnviz.data.tables.blocks import read_block
from nnviz.data.tables.reading import typed_table


@pytest.mark.parametrize(("text", "number"), [(" 0.5 ", 0.5), ("0,25", 0.25), ("−1e-3", -0.001)])
def test_numbers_are_read_as_people_type_them(text, number):
    assert read_number(text, "It") == number


@pytest.mark.parametrize(("text", "size"), [("32", 32), ("1,000", 1000), ("ALL", None)])
def test_a_batch_size_is_a_count_or_all(text, size):
    assert read_batch_size(text) == size


@pytest.mark.parametrize("reader", [read_number, read_whole_number])
@pytest.mark.parametrize("text", ["", "ten", "nan", "inf", "1e999", "1,2,3"])
def test_text_that_is_no_number_is_refused(reader, text):
    with pytest.raises(InputError, match="It must be"):
        reader(text, "It")


@pytest.mark.parametrize(
    "text", ["1,234.5", "1.234,5", "1\u00a0234,5", "1\u202f234.5", "1'234.5", "2469/2"]
)
def test_thousands_and_fractions_are_read(text):
    assert read_number(text, "It") == 1234.5


@pytest.mark.parametrize("text", ["1/0", "1 2", "2²", "(1.5)"])
def test_a_number_in_doubt_is_refused(text):
    with pytest.raises(InputError, match="finite number"):
        read_number(text, "It")


@pytest.mark.parametrize(
    "text", ["-1234.5", "−1.234,5", "-1,234.5", "-1'234.5", "－１２３４．５", "-1.2345E3"]
)
def test_a_number_reads_the_same_typed_pasted_or_in_a_table(text):
    assert read_number(text, "It") == -1234.5
    assert read_block(f"{text}\t1", [(1, 2)], "").tolist() == [[-1234.5, 1]]
    assert typed_table({"x": text}).columns[0].mean == -1234.5


@pytest.mark.parametrize("reader", [read_number, read_whole_number])
@pytest.mark.parametrize("text", ["5%", "$5", "1,234.5 €", "5-"])
def test_what_only_a_table_may_write_around_a_number_is_refused(reader, text):
    with pytest.raises(InputError, match="It must be"):
        reader(text, "It")


def test_a_whole_number_keeps_every_digit_and_has_no_decimals():
    assert read_whole_number("9 223 372 036 854 775 807", "It") == 2**63 - 1
    for text in ("1.000", "1,5", "1e3"):
        with pytest.raises(InputError, match="whole number"):
            read_whole_number(text, "It")
