"""Real measurements on alkali borosilicates, from SciGlass."""

from nearfield.materials.glass.borosilicates import sciglass

__all__ = ["sciglass"]
