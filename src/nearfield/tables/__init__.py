"""A user's file becomes typed columns with units, censoring and row numbers."""

from nearfield.tables.answers import save_table
from nearfield.tables.headers import split_header
from nearfield.tables.reading import read_table
from nearfield.tables.settings import Quantity, read_toml
from nearfield.tables.table import Numbers, Table
from nearfield.tables.units import convert, quantity
from nearfield.tables.writing import write_csv, write_table, xlsx_bytes

__all__ = [
    "Numbers",
    "Quantity",
    "Table",
    "convert",
    "quantity",
    "read_table",
    "read_toml",
    "save_table",
    "split_header",
    "write_csv",
    "write_table",
    "xlsx_bytes",
]
