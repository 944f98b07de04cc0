"""A simulated workbook of a glass campaign."""

from nearfield.materials.glass.simulated_campaign import simulate_campaign

__all__ = ["simulate_campaign"]
