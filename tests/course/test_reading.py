import re

import pytest

from nnviz.assets import asset
from nnviz.cli import main
from nnviz.course.blanks import SOURCES
from nnviz.course.deeds import DEEDS
from nnviz.course.reading import read_assignment
from nnviz.course.tables import TABLES
from nnviz.course.vocabulary import VOCABULARY
from nnviz.document import storage
from nnviz.errors import InputError
from tests.course.classroom import WEEK, circle, marked, week, write, zipped

REQUIRE = WEEK.splitlines()[-1]
MISTAKES = [
    ("points = 4", "pionts = 4", "line 7, task 1: There is no key “pionts”. Did you mean points?"),
    ("points = 4", 'points = "four"', "line 7, task 1: points must be a number."),
    ("points = 4", "points = -4", "line 7, task 1: points must be a number of at least 0."),
    ("points = 4", "points = 4,5", "line 7: .* decimal point"),
    ('"Week 2"', "“Week 2”", "line 1: .* straight"),
    ("title = ", "```toml\ntitle = ", "line 1: .* Delete the lines that begin with ```"),
    ("points = 4", "points\u00a0= 4", "line 7: .* special space"),
    ('title = "Week 2"', "", "line 1: The key title is missing."),
    ('name = "circle"', "", "line 3, task 1: A task with points needs a name"),
    ('name = "circle"', 'name = "a/b"', "line 4, task 1: “a/b” can't be the name of a file."),
    ("circle.nnviz", "square.nnviz", "line 6, task 1: .* folder has no “square.nnviz”"),
    ("circle.nnviz", "../circle.nnviz", "line 6, task 1: .* inside the assignment's folder"),
    ('"circle.nnviz"', '{ data = "xor", hidden = "4:tan" }', "line 6, task 1: .*tan"),
    ('"circle.nnviz"', '{ data = "xor", form = "xor" }', "line 6, task 1: .* Did you mean from?"),
    ('"circle.nnviz"', '{ data = "xor", from = "a.nnviz" }', "line 6, task 1: .*example"),
    ('"circle.nnviz"', '{ data = "xor", from = "xor", degree = 2 }', "line 6, task 1: With from"),
    ('"circle.nnviz"', '{ data = "xor", frozen = 5 }', "line 6, task 1: .*frozen"),
    ('"circle.nnviz"', '{ data = "houses" }', "line 8, task 1: .* there is no accuracy"),
    ("Reach 95%", r"Reach \sum", "line 5: .* single quotes"),
    ("accuracy", "acuracy", "line 8, task 1: .* Did you mean accuracy?"),
    ("at_least", "above", "line 8, task 1: There is no test “above”. Use at_least, "),
    ("0.95", "95", 'line 8, task 1: .* Write 0.95 or "95%"'),
    ("0.95", "nan", "line 8, task 1: accuracy must be a finite number"),
    ("points = 4", f"points = {'[' * 5000}{']' * 5000}", "line 7: More than 12 brackets"),
    ("points = 4", f"points = {'{a = ' * 5000}", "line 7: More than 12 brackets"),
    ("points = 4", f"points{'.a' * 50_000} = 4", "line 7: A key may have at most 12 dots"),
    ("[[task]]", f"[[task{' . a' * 50_000}]]", "line 3: A key may have at most 12 dots"),
    ("points = 4", f"points = {'9' * 400}", "line 7: A number .* at most 100 characters"),
    ("points = 4", f"points = {'9' * 5000}", "line 7: A number .* at most 100 characters"),
    ("points = 4", f'points = "{"9" * 400}"', "line 7, task 1: Number out of range"),
    ("points = 4", f"points = [{'1,' * 60_000}]", "line 7: A file may have at most 100,000"),
    ("0.95", f'"{"," * 500_000}"', "line 8, task 1: accuracy must be a finite number"),
    ("points = 4", f'rival = "{"1:relu," * 5000}"', "line 7, task 1: The number of layers"),
    ("points = 4", f'"{"a" * 100_000}\\n" = 4', "line 7, task 1: There is no key"),
    ("points = 4", 'do = """' + "a\n" * 50_000 + '"""\nx = 1', "line 50008, task 1: .* no key"),
    ('"Week 2"', "“Week 2" + "." * 20 + "”", "line 1: .* straight"),
    (REQUIRE, "[task.require]\ndepth = 2\n[task.require.width]\nabove = 1", "line 11, task 1: "),
    (
        REQUIRE,
        f'{REQUIRE}\n[[task.question]]\nask = "?"\nanswer = 1\n[[task]]\n'
        '[[task.question]]\nask = "?"\n  [[task.question]]\nask = 5',
        "line 16, task 2: ask must be text",
    ),
    (REQUIRE, 'require = { did = "dance" }', "line 8, task 1: There is no choice “dance”"),
    (REQUIRE, "", "line 7, task 1: A task with points needs a condition or a question"),
    (REQUIRE, f'{REQUIRE}\nview = "plot"', "line 9, task 1: .* Use train, results"),
    (REQUIRE, f'{REQUIRE}\ndata = "circle.nnviz"', "line 9, task 1: .* students would see it"),
    (REQUIRE, f'{REQUIRE}\n[[task]]\nname = "Circle"', "line 10, task 2: Another task is called"),
    (REQUIRE, '[[task.question]]\nask = "?"', "line 8, task 1: .* needs an answer"),
    (
        REQUIRE,
        '[[task.question]]\nask = """\n\n?"""\nchoices = ["a", "b"]\nanswer = "c"',
        "line 13, task 1: The answer must be “a” or “b”.",
    ),
    (
        REQUIRE,
        '[[task.question]]\nask = "?"\nanswer = { of = "z", layer = 1, neuron = 3 }',
        "line 10, task 1: Layer 1 has 2 neurons, so there is no neuron 3.",
    ),
]


@pytest.mark.parametrize(("right", "wrong", "message"), MISTAKES, ids=lambda text: text[:30])
def test_a_mistake_is_reported_with_its_place(tmp_path, capsys, right, wrong, message):
    source, out = week(tmp_path, WEEK.replace(right, wrong)), tmp_path / "out.nnlesson"
    assert main(["handout", str(source), "--out", str(out)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert re.search(f"assignment.toml, {message}", line)
    assert len(line) < 1000
    assert not out.exists()


@pytest.mark.parametrize(
    "contents",
    [
        WEEK.encode("utf-8-sig"),
        WEEK.replace("\n", "\r\n").encode("utf-16"),
        WEEK.replace("[[task]]", "[Task]").replace("at_least", "At-Least").replace("name", "Name"),
        WEEK.replace("0.95", '"95 %"').replace("= 4", '= "4"'),
        WEEK.replace("circle.nnviz", "./Circle.NNVIZ"),
    ],
)
def test_a_file_as_people_write_it_reads_like_a_clean_one(tmp_path, contents):
    assignment = read_assignment(week(tmp_path, contents))
    assert (assignment.title, assignment.points) == ("Week 2", 4)
    words = [each.words for each in assignment.conditions(0)]
    assert words == ["accuracy: at least 95%", "parameters: at most 30"]
    assert assignment.start(0).architecture.widths == (2, 2, 1)


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_the_limits_spare_texts_and_comments(tmp_path, quote):
    text = f"{'[{' * 20}{'.' * 20}{'9' * 200}#" + {'"': "'", "'": '"'}[quote[0]]
    source = WEEK.replace("points", f"do = {quote}{text}{quote} # {text}\npoints")
    assert read_assignment(week(tmp_path, source)).tasks[0].do == text


def test_a_start_by_the_former_name_blank_is_the_homework_example(tmp_path, capsys):
    files = {path.name: path.read_bytes() for path in asset("assignment").glob("*.*")}
    files["assignment.toml"] = files["assignment.toml"].replace(b'"homework"', b'"Blank"')
    assert b"Blank" in files["assignment.toml"]
    source = write(tmp_path, {"old.nnlesson": zipped(files)}) / "old.nnlesson"
    assert read_assignment(source).start(0).architecture.widths == (3, 2, 2, 1)
    assert marked(capsys, source, asset("assignment/solution"))["solution"]["score"] == 10


def test_a_zip_of_the_folder_is_the_same_assignment(tmp_path):
    files = {"Week 2/assignment.toml": WEEK, "Week 2/circle.nnviz": storage.packed(circle(3))}
    folder = write(tmp_path, {"week.zip": zipped(files), "torn.zip": zipped(files)[:200]})
    assert read_assignment(folder / "week.zip").start(0).architecture.widths == (2, 3, 1)
    with pytest.raises(InputError, match="damaged"):
        read_assignment(folder / "torn.zip")


def test_the_manual_names_the_whole_vocabulary(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/file-format.md").read_text("utf-8")
    blanks = [f"${name}" for names in SOURCES for name in names.split()]
    assert [n for n in (*VOCABULARY, *DEEDS, *TABLES, *blanks) if f"`{n}`" not in manual] == []
