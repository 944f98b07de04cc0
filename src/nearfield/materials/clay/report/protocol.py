"""The report of the bentonite paper's protocol: its Figs. 4 and 5, and its supporting tables."""

from nearfield.materials.clay.report import charts
from nearfield.report.charts import convergence
from nearfield.report.page import Blocks, Figure, Listing, Section
from nearfield.report.parity import parity_chart
from nearfield.study.result import Study


def protocol_sections(study: Study) -> list[Section]:
    if (found := study.details.protocol) is None:
        return []
    order, title = found.order, study.data.target.modelled_title
    sizes = " and ".join(f"{name} has {size:,} rows" for name, size in found.sizes.items())
    blocks: Blocks = [
        f"{sizes}. Dataset II is the complete rows; Dataset III adds any imputed ones. A random fifth of each is "
        f"its test set. A particle swarm tunes each model on {study.settings.folds} folds of the rest, "
        f"and the model of each fold is scored. {order[0]} did best on the validation rows, and is the one saved.",
        "These scores flatter: one study's rows sit on both sides of each split, and the imputer saw all rows. "
        "Each dataset also has its own test rows, so their scores do not show what imputation adds.",
        Figure(
            "paper_scores",
            "Each fold's score (dots), with the mean and standard deviation, in order of validation error.",
            charts.fold_scores(found.test_folds, order),
        ),
        Listing("paper_test_scores", f"Test scores in {title}, by dataset", found.side_by_side),
        Listing("paper_scores", "Scores on the training, validation and test rows", found.summary, folded=True),
        Figure(
            "paper_parity",
            "The best models, as fitted for the first fold. R² and RMSE are those of the test rows.",
            parity_chart(found.parity, study.data.target, study.settings.limit, columns=2),
        ),
        Figure("paper_convergence", "The swarm's progress, from the default settings.", convergence(found.history)),
        Listing("paper_settings", "Tuned settings", found.settings, folded=True),
        Listing("paper_times", "Tuning times", found.times, folded=True),
        Listing("paper_datasets", "Statistics of the datasets", found.statistics, folded=True),
    ]
    return [Section("The bentonite paper's protocol", blocks)]
