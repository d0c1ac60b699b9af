"""What lets an exported script make new pictures or points, with the draws that nnviz takes."""

from nnviz.data.noising import LAST_ANGLE
from nnviz.document.decoding import code_layer
from nnviz.document.diffusion import MARGIN, STEPS
from nnviz.document.project import Project

USE = "generate(count) makes new rows, and running this file prints ten, or as many as you ask for."

MAIN = """if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 10
    np.savetxt(sys.stdout, generate(count), fmt="%.9g", delimiter=",")"""

_FROM_CODES = '''def generate(count=10, seed=None):
    """Draw codes from the standard normal distribution, and decode them."""
    return decode(np.random.default_rng(seed).standard_normal((count, {width})))'''

_FROM_NOISE = f'''def generate(count=10, seed=None, steps={STEPS}):
    """From pure noise at t = 1, step toward a guess at the clean point, with a little new noise."""
    first, *streams = np.random.default_rng(seed).spawn(steps + 1)
    x = first.standard_normal((count, 2))
    times = np.linspace(1, 0, steps + 1)
    # At time t, a noisy point is `kept` times the point plus `added` times the noise.
    kept, added = np.cos({LAST_ANGLE} * times**2), np.sin({LAST_ANGLE} * times**2)
    low, high = np.subtract(CORNERS, CENTER) / SPREAD
    for i, random in enumerate(streams):
        noise = predict(np.column_stack([x * SPREAD + CENTER, np.full(count, times[i])]))
        beta = 1 - (kept[i] / kept[i + 1]) ** 2
        clean = np.clip((x - added[i] * noise) / kept[i], low - {MARGIN}, high + {MARGIN})
        x = (kept[i + 1] * beta * clean + np.sqrt(1 - beta) * added[i + 1] ** 2 * x) / added[i] ** 2
        x += np.sqrt(beta) * added[i + 1] / added[i] * random.standard_normal(x.shape)
    return x * SPREAD + CENTER'''


def generator(project: Project) -> str:
    """It calls the script's own `decode` or `predict`. Empty if the network can't generate."""
    if b := code_layer(project):
        return _FROM_CODES.format(width=project.architecture.widths[b])
    return _FROM_NOISE if project.data.target.denoises else ""
