"""Notes in an edited assignment what its parts were first called, so that work stays with them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from nnviz.course.authoring import Draft, DraftTask, numbered


def with_ids(draft: Draft, old: Draft) -> Draft:
    """`old` is as it was saved, or empty for a new assignment. No ID is ever used again."""
    if not old.tasks:
        return replace(draft, head=draft.head.changed(retitled=None))
    used = {*old.head.values.get("deleted", ()), *_ids(old)}
    taken, tasks = {each.casefold() for each in used}, []
    for index, task in enumerate(draft.tasks):
        name = draft.name_of(index)
        id = task.block.id or next(each for each in numbered(name) if each.casefold() not in taken)
        taken.add(id.casefold())
        task = _with_numbers(task, id, used).changed(id=None if id == name else id)
        tasks.append(task.changed(drawn_as=None) if task.values.get("drawn_as") == id else task)
    new = Draft.of(replace(draft, tasks=tuple(tasks)).text)
    first, corrected = old.head.values.get("retitled") or (old.title, old.title)
    first = first if corrected == old.title else old.title
    head = draft.head.changed(
        retitled=None if first == draft.title else [first, draft.title],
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
