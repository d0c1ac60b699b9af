"""An experiment's table as a LaTeX tabular, which needs no package."""

from nnviz.document.experiments.results import Experiment
from nnviz.document.project import Project
from nnviz.explain.analysis.summary import WINNING, written_out
from nnviz.exports import tex


def tabular(experiment: Experiment[Project]) -> str:
    """The best row is bold."""
    header, rows = written_out(experiment)

    def line(cells: list[str], is_bold: bool = False) -> str:
        texts = [tex.text(cell).replace("±", r"$\pm$") for cell in cells]
        return " & ".join(rf"\textbf{{{text}}}" if is_bold else text for text in texts) + r" \\"

    pairs = zip(rows, experiment.groups, strict=True)
    bold = f" {WINNING[experiment.ranked_by]} in bold." if experiment.ranked_by else ""
    columns = ("l" * len(experiment.names)).ljust(len(header), "r")
    lines = [
        f"% Mean and standard deviation over each row's runs.{bold}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        line(header),
        r"\hline",
        *(line(row, group is experiment.best) for row, group in pairs),
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
