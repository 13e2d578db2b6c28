"""Trains, calibrates and evaluates the metamodels."""
