"""A cell's address as the user sees it, and errors that carry it."""

from nearfield.errors import InputError


def place(name: str, number: int | None, column: str | None, transposed: bool = False) -> str:
    """Return the address of a cell, row or column in the table called `name`."""
    parts = [name]
    if number is not None:
        parts.append(f"column {column_letters(number)}" if transposed else f"row {number}")
    if column is not None:
        parts.append(f'{"row" if transposed else "column"} "{column}"')
    return ", ".join(parts)


def error_at(
    name: object, message: str, number: int | None = None, column: str | None = None, transposed: bool = False
) -> InputError:
    """Return an error that names its place, in its text and in its fields."""
    where = place(str(name), number, column, transposed)
    return InputError(f"{where}: {message}", file=str(name), row=number, column=column)


def duplicate_header(name: str, header: str, transposed: bool = False) -> InputError:
    """Return the error for a header that appears twice."""
    return error_at(name, "this header appears twice. Rename or remove one of them.", None, header, transposed)


def ragged_row(name: str, number: int, cells: int, headers: int, transposed: bool = False) -> InputError:
    """Return the error for a row that has lost or gained a cell."""
    message = (
        f"has {cells} cells under {headers} headers, so its values may be in the wrong columns. "
        "Give it one cell for every header, and put quotes around any cell that holds a comma."
    )
    return error_at(name, message, number, None, transposed)


def column_letters(number: int) -> str:
    """Return a spreadsheet's name for a column.

    >>> column_letters(1), column_letters(28)
    ('A', 'AB')
    """
    quotient, remainder = divmod(number - 1, 26)
    return (column_letters(quotient) if quotient else "") + chr(ord("A") + remainder)
