"""Text as data: the built-in sets, users' files, and columns of sentences."""

import json
import zipfile
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import nnviz
from nnviz.cli import main
from nnviz.data.builtin import shipped
from nnviz.data.builtin.catalog import DATA_SETS
from nnviz.data.preprocessing import PreparedPoints, Preprocessing
from nnviz.data.splitting import folds
from nnviz.data.tables.encoding import encode
from nnviz.data.tables.reading import typed_table
from nnviz.data.text_guess import reading_of
from nnviz.errors import InputError
from nnviz.gui.panels.why import captions

NOVEL = shipped.text("pride-and-prejudice")[:20_000]
NAMES = shipped.text("names").split()[::150]


def each(line, count=40):
    return "".join(f"{line(i)}\n" for i in range(count))


@pytest.fixture
def saved(tmp_path):
    def save(text, name="own.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return tmp_path / name

    return save


def texts(data, split):
    return data.input.texts(split.stored, split.labels)


def prose(data, split):
    windows = texts(data, split)
    return windows[0][0] + "".join(window[1:] for window in windows)


@pytest.mark.parametrize(("name", "tokens"), [("names", 27), ("austen", 75), ("sort", 12)])
def test_a_built_in_text_is_as_the_catalog_says(name, tokens):
    data = nnviz.load_data(name)
    assert (data.input, data.outputs) == (DATA_SETS[name].input, tokens)


def test_a_name_is_scored_up_to_its_end_and_a_question_not_at_all():
    x, y = nnviz.load_data("names").input.points(["abc"])
    assert (x[0, :5].tolist(), y[0].tolist()) == ([0, 1, 2, 3, 0], [1, 2, 3, 0] + [-1] * 12)
    _, y = nnviz.load_data("sort").input.points(["503918=013589"])
    assert y[0].tolist() == [-1] * 7 + [1, 2, 4, 6, 9, 10, 0]


def test_the_sorter_is_tested_on_new_digits():
    data = nnviz.load_data("sort")
    train, test = (dict(t.split("=") for t in texts(data, s)) for s in (data.train, data.test))
    assert (len(train), len(test), train.keys() & test.keys()) == (9000, 1000, set())
    assert all(list(answer) == sorted(question) for question, answer in test.items())


FILES = {
    "table": [
        "x,y\n" + each(lambda i: f"{i},{i * 0.5}"),
        "My measurements\n\nx y\n" + each(lambda i: f"{i} {i * 0.5}"),
        each(lambda i: f"{NAMES[i]}, {i % 7}, {'yes' if i % 3 else 'no'}"),
        each(lambda i: f"{NAMES[i]} {'yes' if i % 3 else 'no'}"),
        each(lambda i: f"{NAMES[i]};{NAMES[-i]}"),
        each(lambda i: f"{NAMES[i]} was here, and so was {NAMES[-i]}.\t{i % 2}"),
        each(lambda i: f'"{NAMES[i]} was here, and so was {NAMES[-i]}.",{"ab"[i % 2]}'),
        "a,b\n1,2\n3,4\n",
    ],
    "lines": [
        "\n".join(NAMES),
        "\n\n".join(NAMES),
        each(lambda i: f"{NAMES[i]} {NAMES[-i]}"),
        each(lambda i: f"{NAMES[i]}, {NAMES[-i]}"),
        each(lambda i: f"{i} + {i % 7} = {i + i % 7}"),
        each(lambda i: f"{i * i}"),
    ],
    "prose": [
        NOVEL,
        NOVEL[:500],
        NOVEL.replace("\n", " "),
        "\n".join(paragraph.replace("\n", " ") for paragraph in NOVEL.split("\n\n")),
        "".join(f"\t{line}\n" for line in NOVEL.split("\n")),
        each(lambda i: f"When {NAMES[i]} came home at last, {NAMES[-i]} had long gone to bed."),
        each(
            lambda i: "山の向こうに小さな村があり、そこに住む人々は毎朝早く起きて畑へ行きました。"
        ),
    ],
}


@pytest.mark.parametrize(("kind", "i"), [(k, i) for k in FILES for i in range(len(FILES[k]))])
def test_what_a_text_file_holds_is_found(saved, kind, i):
    assert reading_of(saved(FILES[kind][i])) == kind


def test_the_guess_can_be_corrected_and_the_note_says_how_it_was_read(saved, capsys):
    path = saved("\n".join(NAMES))
    assert "read as a list of 200 lines" in nnviz.load_data(path).notes[0]
    assert nnviz.load_data(path, read_as="prose", context=8).train.x.shape[1] == 8
    with pytest.raises(InputError, match="--as prose"):
        nnviz.load_data(path, context=8)
    main(["data", str(path), "--as", "prose", "--json"])
    assert "read as prose" in json.loads(capsys.readouterr().out)["notes"][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_a_list_is_the_same_however_it_is_saved(saved, encoding):
    words = ["молоко", "дерево", "солнце", "улица", "человек", "работа", "письмо", "город"]
    lines = [f"{a}-{b}" for a in words for b in words]
    data = nnviz.load_data(saved(" \r\n\r\n".join(lines), encoding=encoding))
    assert sorted(texts(data, data.train) + texts(data, data.test)) == sorted(lines)


def test_a_zipped_text_opens(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.zip", "w") as archive:
        archive.writestr("book.txt", NOVEL)
    assert nnviz.load_data(tmp_path / "book.zip").input.is_prose


def test_prose_is_split_into_stretches_before_it_is_cut(saved):
    data = nnviz.load_data(saved(NOVEL), validation_fraction=0.2)
    assert prose(data, data.pool) == NOVEL[:18_000]
    assert prose(data, data.test) == "".join(c for c in NOVEL[18_000:] if c in NOVEL[:18_000])
    assert NOVEL[:18_000].endswith(prose(data, data.validation))
    assert all(prose(fold, fold.validation) in NOVEL for fold in folds(data, 3))


def test_equal_lines_stay_on_one_side(saved):
    data = nnviz.load_data(saved("\n".join(NAMES * 3)), validation_fraction=0.2)
    for divided in (data, *folds(data, 3)):
        sides = [set(texts(data, split)) for split in divided.splits.values()]
        assert sum(map(len, sides)) == len(NAMES)


def test_the_alphabet_comes_from_the_training_text(saved):
    data = nnviz.load_data(saved("ab " * 100 + "aΩb"))
    assert data.input.alphabet == " ab"
    assert "Ω" in data.notes[-1]


def test_the_rarest_characters_share_a_token(saved):
    common, rare = ("".join(map(chr, range(a, b))) for a, b in ((20000, 20999), (21000, 21100)))
    input = nnviz.load_data(saved(rare + common * 3)).input
    assert len(input.alphabet) == 1000
    assert input.decode(input.encode(common + rare)) == common + "\ufffd" * 100


def test_each_epoch_cuts_prose_elsewhere_and_keeps_every_pair(saved):
    data = nnviz.load_data(saved(NOVEL))
    points, rows = PreparedPoints(data, data.train, Preprocessing(), np.float32), np.arange(282)
    starts = set()
    for epoch in range(4):
        x, y = points.in_epoch(epoch).take(rows)
        pairs = zip(data.input.decode(x[y >= 0]), data.input.decode(y[y >= 0]), strict=True)
        assert Counter(pairs) == Counter(pairwise(NOVEL[:18_000]))
        starts.add(NOVEL.index(data.input.decode(x[5])))
    assert len(starts) == 4


def test_a_second_file_tests_on_the_lines_that_are_new(saved):
    test = saved("\n".join(NAMES[150:]), "test.txt")
    data = nnviz.load_data(saved("\n".join(NAMES[:180])), test_data=test)
    assert len(data.train) == 180
    assert texts(data, data.test) == [n for n in NAMES[180:] if len(n) < data.input.length]


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (bytes(range(256)) * 9, "neither text nor"),
        (b"Hello", "only 5 characters"),
        (b"same\n" * 9, "two different lines"),
        (b"a" * 99, "one character"),
        (b"word " * 2**22 + b"more", "limit of 20 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unfit_file_gets_one_message(saved, contents, said):
    with pytest.raises(InputError, match=said):
        nnviz.load_data(saved(contents))


@pytest.mark.parametrize(
    "text", [NOVEL, "\n".join(NAMES * 2), each(lambda i: f"😀{i}={i % 3}")], ids=range(3)
)
def test_text_comes_back_whole_from_a_project_file(saved, tmp_path, text):
    data = nnviz.load_data(saved(text), validation_fraction=0.2)
    nnviz.save(nnviz.Project.create(data), tmp_path / "own.nnviz")
    again = nnviz.load(tmp_path / "own.nnviz").data
    assert (again.input, again.target, again.notes) == (data.input, data.target, data.notes)
    for old, new in zip(data.splits.values(), again.splits.values(), strict=True):
        assert all(np.array_equal(getattr(old, k), getattr(new, k)) for k in ("x", "y", "groups"))


@pytest.fixture
def reviews(saved):
    def review(i):
        verdict = "good" if i % 2 else "bad"
        return (
            f'"{NAMES[i % 150]} said: the film was {verdict.upper()}, so {verdict}!",{"ny"[i % 2]}'
        )

    return nnviz.load_data(saved("review,liked\n" + each(review, 200), "reviews.csv"))


def test_sentences_become_counts_of_training_words(reviews):
    words = reviews.input.encoding[0].words
    rows = [int(name) - 2 for name in reviews.train.names]
    usual = {"said", "the", "film", "was", "so", "good", "bad"}
    assert set(words) == usual | {NAMES[i % 150] for i in rows}
    assert not {i % 150 for i in rows} & {(int(name) - 2) % 150 for name in reviews.test.names}
    x, *_ = encode(reviews.columns, typed_table({"review": "Good, 'good' FILM... zzz"}))
    assert {word: n for word, n in zip(words, x[0], strict=True) if n} == {"good": 2, "film": 1}
    bars = dict(zip(captions.column_names(reviews), captions.cells(reviews, x), strict=True))
    assert (bars["“good” in review"], bars["“bad” in review"]) == ("2", "0")


def test_a_saved_network_on_sentences_predicts_new_ones(reviews, saved, tmp_path, capsys):
    project = nnviz.train(nnviz.Project.create(reviews, hidden=[]), epochs=30)
    nnviz.save(project, tmp_path / "reviews.nnviz")
    cases = saved('review\n"Good, so good"\n"Bad, bad"\n', "new.csv")
    main(["predict", str(tmp_path / "reviews.nnviz"), str(cases), "--json"])
    answers = json.loads(capsys.readouterr().out)["predictions"]
    assert [answer["label"] for answer in answers] == ["y", "n"]
