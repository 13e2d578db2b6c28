"""From a raw table to a Dataset: decides each column's role, and encodes it."""

from advisor.files.notices import Notice
from advisor.table_options import TableOptions
from advisor.tables.checks import rare_class_notice
from advisor.tables.dataset import Dataset, TaskName
from advisor.tables.encoder import Encoder
from advisor.tables.encoding import Role
from advisor.tables.load import load_dataset
from advisor.tables.preview import ColumnPreview, TablePreview, preview_table

__all__ = [
    "ColumnPreview",
    "Dataset",
    "Encoder",
    "Notice",
    "Role",
    "TableOptions",
    "TablePreview",
    "TaskName",
    "load_dataset",
    "preview_table",
    "rare_class_notice",
]
