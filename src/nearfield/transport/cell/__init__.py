"""Diffusion cells: their file, their tables, and the fit of De and α to them."""
