"""Simulated vapour hydration tests."""

from nearfield.materials.glass.simulation import simulate_vht

__all__ = ["simulate_vht"]
