"""Notes in an edited assignment what its parts were first called, so that work stays with them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from nnviz.course.authoring import Draft, DraftTask, numbered


def with_ids(draft: Draft, old: Draft) -> Draft:
    """`old` is as it was saved. An ID that has been used never goes to another task or question."""
    if not old.tasks:
        return draft
    used = {*old.head.values.get("deleted", ()), *_ids(old)}
    taken, tasks = {each.casefold() for each in used}, []
    for index, task in enumerate(draft.tasks):
        name = draft.name_of(index)
        id = task.block.id or next(each for each in numbered(name) if each.casefold() not in taken)
        taken.add(id.casefold())
        task = _with_numbers(task, id, used).changed(id=None if id == name else id)
        tasks.append(task.changed(drawn_as=None) if task.values.get("drawn_as") == id else task)
    text = replace(draft, tasks=tuple(tasks)).text
    new = Draft.of(text)
    first = old.head.values.get("first") or [old.title, old.tasks[0].block.id]
    head = draft.head.changed(
        first=None if first == [new.title, new.tasks[0].block.id] else first,
        deleted=sorted(used.difference(_ids(new))) or None,
    )
    return Draft(head, tuple(tasks))


def _with_numbers(task: DraftTask, id: str, used: set[str]) -> DraftTask:
    free = (number for number in count(1) if f"{id}/{number}" not in used)
    questions = []
    for place, block in enumerate(task.questions, 1):
        number = int(block.id) if block.id and task.block.id else next(free)
        questions.append(block.changed(id=None if number == place else number))
    return replace(task, questions=tuple(questions))


def _ids(draft: Draft) -> Iterator[str]:
    for task in draft.tasks:
        yield task.block.id
        yield from (f"{task.block.id}/{each.id}" for each in task.questions)
