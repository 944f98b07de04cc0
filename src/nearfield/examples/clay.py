"""Simulated diffusion experiments in bentonite."""

from nearfield.materials.clay.simulation import simulate_clay, simulate_unseen

__all__ = ["simulate_clay", "simulate_unseen"]
