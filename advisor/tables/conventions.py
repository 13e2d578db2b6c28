"""How a table writes its numbers and dates. It settles the columns that could be read in two ways."""

from dataclasses import dataclass

from advisor.files.dates import are_dates, possible_orders
from advisor.files.table import RawTable, TextColumn
from advisor.table_options import DateOrder, TableOptions


@dataclass(frozen=True)
class Conventions:
    decimal_mark: str | None = None
    decimal_mark_stated: bool = False
    date_order: DateOrder | None = None


def find_conventions(table: RawTable, options: TableOptions) -> Conventions:
    return Conventions(
        decimal_mark=options.decimal or table.decimal_mark,
        decimal_mark_stated=options.decimal is not None,
        date_order=options.date_order or _evident_date_order(table),
    )


def _evident_date_order(table: RawTable) -> DateOrder | None:
    dates = (column.texts for column in table.columns if isinstance(column, TextColumn) and are_dates(column.texts))
    evident = {orders[0] for orders in map(possible_orders, dates) if len(orders) == 1}
    return evident.pop() if len(evident) == 1 else None
