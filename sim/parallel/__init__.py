"""Shares games among threads or a cluster."""
