import pytest

from nnviz import InputError
from nnviz.data.numerals import read_batch_size, read_number, read_whole_number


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
