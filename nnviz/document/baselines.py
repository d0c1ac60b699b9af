"""Whether a trained network does better than always giving the same answer."""

from nnviz.data.dataset import NAMES, Dataset
from nnviz.document.evaluation import Score, Scores
from nnviz.document.history import BEST_WEIGHTS
from nnviz.document.project import Project
from nnviz.document.token_counts import commonest_text

LEAST_STEPS, LEAST_STEPS_IF_UNEVEN = 600, 200
UNEVEN = 1.5
"""From this ratio of the largest class to the smallest, balancing is worth a try."""


def baseline_answer(data: Dataset) -> str:
    """To follow "always answering"."""
    if data.input.is_text:
        return f"“{commonest_text(data)}”"
    return f"“{data.classes[data.usual_answer]}”" if data.classes else "the training mean"


def could_balance(project: Project) -> bool:
    if not project.data.classes or project.settings.balance:
        return False
    counts = project.data.class_counts
    return bool(counts.max() >= UNEVEN * counts[counts > 0].min())


def mean_recalls(score: Score) -> tuple[float, float]:
    """The network's, and that of always giving one answer."""
    return score.balanced_accuracy or 0, 1 / (sum(each.points > 0 for each in score.classes) or 1)


def beats_baseline(score: Score, is_balanced: bool) -> bool:
    """By more than a hair. Balancing gives up accuracy, so there the mean recall counts."""
    if score.baseline_loss is not None:
        return score.loss < 0.97 * score.baseline_loss
    if score.accuracy is None:
        return score.quality < 0.97 * score.baseline or not score.baseline
    reached, baseline = score.accuracy, score.baseline
    if is_balanced:
        reached, baseline = mean_recalls(score)
    hair = max(0.1 * min(baseline, 1 - baseline), 1 / score.points)
    return 1 in (reached, baseline) or reached - baseline > hair + 1e-9


def guessing(project: Project, scores: Scores) -> str:
    """The finding's message, which is empty if there is nothing to find."""
    data, origin = project.data, project.checked_on
    score, is_balanced = scores.of(origin), project.settings.balance
    if not _has_had_time(project) or not scores.finite or beats_baseline(score, is_balanced):
        return ""
    about, where = "≈ " if scores.sampled else "", f"{NAMES[origin]} points"
    if score.baseline_loss is not None:
        return (
            f"The network does {'hardly' if score.loss < score.baseline_loss else 'no'} better "
            f"than guessing by how common each character is: a loss of {about}{score.loss:.2f} "
            f"against {score.baseline_loss:.2f} on the {where}."
        )
    if is_balanced:
        return (
            "The network does little better than guessing: on average it finds "
            f"{about}{score.balanced_accuracy:.0%} of each class's {where}. The inputs may not "
            "hold enough information."
        )
    is_better = score.quality > score.baseline if data.classes else score.quality < score.baseline
    measure = "accuracy" if data.classes else "RMSE"
    verdict = (
        f"The network does {'hardly' if is_better else 'no'} better than always answering "
        f"{baseline_answer(data)}: {about}{figure_text(score.quality, data)} against "
        f"{figure_text(score.baseline, data)} {measure} on the {where}."
    )
    if not could_balance(project):
        return verdict
    others = [each for i, each in enumerate(score.classes) if i != data.usual_answer]
    worst = min(others, key=lambda each: (not each.points, each.recall))
    found = round(worst.recall * worst.points)
    return f"{verdict} It finds {found:,} of {worst.points:,} in the class “{worst.name}”."


def figure_text(value: float, data: Dataset) -> str:
    """An accuracy or an RMSE."""
    if data.target.measure == "accuracy":
        return f"{value:.1%}"
    return f"{value:,.0f}" if value >= 999.5 else f"{value:.3g}"


def _has_had_time(project: Project) -> bool:
    """Since the last edit. Every network starts by guessing."""
    if project.data.is_for_stepping or project.data.is_stand_in:
        return False
    marks, epochs = project.history.marks, project.epoch - project.history.last_edit
    if marks and marks[-1].label == BEST_WEIGHTS:  # Training has ended, for lack of progress.
        return True
    least = LEAST_STEPS_IF_UNEVEN if could_balance(project) else LEAST_STEPS
    return epochs >= project.defaults.epochs or epochs * project.steps_per_epoch >= least
