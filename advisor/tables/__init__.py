"""Reads a table, decides each column's role, and encodes it."""

from advisor.tables.dataset import Dataset, Notice, Role, TableOptions
from advisor.tables.load import load_dataset

__all__ = ["Dataset", "Notice", "Role", "TableOptions", "load_dataset"]
