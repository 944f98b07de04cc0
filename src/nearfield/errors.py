"""The errors that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the remedy, and a setting as `its_name`.

    `file`, `row` (as the spreadsheet numbers it) and `column` (its header) repeat the place, where there is one.
    """

    def __init__(
        self, message: str, *, file: str | None = None, row: int | None = None, column: str | None = None
    ) -> None:
        super().__init__(message)
        self.file, self.row, self.column = file, row, column


class Cancelled(Exception):
    """The caller asked for the work to stop. No output was changed."""
