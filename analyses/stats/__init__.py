"""The statistics that all analyses share: blocks of games, estimates with intervals, sequential sampling and races."""
