"""Turns a description of a table into advice."""
