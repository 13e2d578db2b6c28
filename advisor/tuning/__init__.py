"""Runs a hyper-parameter search for the user."""
