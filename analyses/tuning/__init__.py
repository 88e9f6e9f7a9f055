"""Sweeps over settings, and searches for the best one."""
