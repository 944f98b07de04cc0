"""How much work an explanation does. Nearly all of its time goes into predictions, which these numbers count."""

from typing import NamedTuple


class Effort(NamedTuple):
    """Shapley values are measured from `background_rows` rows, and sampled in `orders` orders of the features.
    A row whose values are then still unsure gets up to `most_orders`.

    Rankings of refits and of other models need less: about `rough_values` values, from `rough_background_rows` rows.
    Only the leading `detailed_features` get a partner, and partial dependence over `averaged_rows` rows.
    """

    background_rows: int
    orders: int
    most_orders: int
    rough_values: int
    fewest_rough_rows: int
    rough_background_rows: int
    detailed_features: int | None
    averaged_rows: int

    def rough_rows(self, features: int) -> int:
        return min(max(self.rough_values // features, self.fewest_rough_rows), 150)


THOROUGH = Effort(32, 64, 512, 1600, 20, 8, None, 48)
# For a study's report, which must not take longer than its fits: about a sixth of the predictions.
BRIEF = Effort(8, 16, 16, 600, 10, 4, 15, 24)
# In a small design each glass is the only one of its kind, so a few cannot stand for the rest.
SMALL_TABLE_ROWS, BRIEF_FOR_SMALL_TABLES = 40, BRIEF._replace(background_rows=32, orders=64, most_orders=64)
