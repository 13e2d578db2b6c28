"""A table of text cells, for the terminal or for the manual."""

from dataclasses import dataclass

from rich.table import Table

from advisor.reports.terminal import plain_table


@dataclass(frozen=True)
class Sheet:
    title: str
    headers: list[str]
    rows: list[list[str]]

    def as_markdown(self) -> str:
        lines = [self.headers, ["---"] * len(self.headers), *self.rows]
        return "\n".join(f"| {' | '.join(line)} |".replace("-\n", "").replace("\n", "") for line in lines)

    def __rich__(self) -> Table:
        table = plain_table(*self.headers)
        for row in self.rows:
            table.add_row(*row)
        return table
