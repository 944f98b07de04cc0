"""The workbench: a thin face on the public functions, in the browser."""
