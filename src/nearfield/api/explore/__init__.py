"""One row, moved by hand and seen through several models at once."""
