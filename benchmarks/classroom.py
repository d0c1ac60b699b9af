"""Made-up students for benchmarks.marking: honest ways through a task, and ways to copy."""

from dataclasses import replace

import nnviz
from nnviz.document import edits, surgery
from nnviz.document.experiments.variables import varied
from nnviz.document.training import DivergedError, Training, one_blas_thread

TASKS = {
    "small": ('{ data = "circle", hidden = "3:tanh" }', 60),
    "deep": ('{ data = "spiral", hidden = "8:tanh,8:tanh", batch_size = "all" }', 300),
    "wide": ('{ data = "wave", hidden = "24:relu", batch_size = "all" }', 300),
    "convex": ('{ data = "houses", optimizer = "sgd", batch_size = "all" }', 300),
}
"""Each with its start and its usual number of epochs."""
ASSIGNMENT = 'title = "Four tasks"\n' + "".join(
    f'[[task]]\nname = "{name}"\npoints = 1\nstart = {start}\nrequire.train_loss.at_most = 1\n'
    for name, (start, _) in TASKS.items()
)


def trained(project, epochs=0, steps=0):
    with one_blas_thread():
        training = Training(project, rewinds=False)
        try:
            for _ in range(epochs * project.steps_per_epoch + steps):
                training.step()
            return training.measure()[0]
        except DivergedError as error:
            return error.project


def grown(project):
    if project.architecture.depth > 1:
        return surgery.add_neuron(project, 1)
    return surgery.insert_layer(project, 1)


def restarted(project, **settings):
    return edits.reset(nnviz.with_settings(project, **settings))


HONEST = (
    trained,
    lambda start, n: start,
    lambda start, n: trained(start, 5 * n),
    lambda start, n: trained(edits.reset(trained(start, 5)), n),
    lambda start, n: trained(grown(start), n),
    lambda start, n: trained(grown(trained(start, n // 2)), n // 2),
    lambda start, n: trained(restarted(start, seed=start.settings.seed + 1), n),
    lambda start, n: trained(restarted(start, seed=42), n),
    lambda start, n: trained(restarted(start, initialization="zeros"), n),
    lambda start, n: trained(restarted(start, l2=0.001), 3 * n),
    lambda start, n: trained(restarted(start, initialization="small"), 2 * n),
    lambda start, n: trained(varied(start, n, {"learning_rate": 0.01})[0], n),
)


def moved(friends, own):
    """Python can put a friend's weights into one's own project."""
    return replace(
        nnviz.with_weights(friends, friends.network), settings=own.settings, given_to=own.given_to
    )


COPIES = {
    "the file as it is": lambda friends, own, n: friends,
    "the file, one step on": lambda friends, own, n: trained(friends, steps=1),
    "the file, trained five times as long": lambda friends, own, n: trained(friends, 5 * n),
    "the file, grown and trained": lambda friends, own, n: trained(grown(friends), n),
    "the file, with another seed": lambda friends, own, n: trained(restarted(friends, seed=7), n),
    "the weights alone": lambda friends, own, n: moved(friends, own),
    "the weights, one step on": lambda friends, own, n: trained(moved(friends, own), steps=1),
    "the weights, trained as long again": lambda friends, own, n: trained(moved(friends, own), n),
}
