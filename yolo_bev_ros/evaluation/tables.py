"""Tables of figures, and their form on a terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.table import Table as RichTable


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = (1,)
    """The columns that are set to the right."""


def print_notes_and_tables(notes: Sequence[str], tables: Sequence[Table]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    for note in notes:
        console.print(f"note: {note}", soft_wrap=True)
    for table in tables:
        drawn = RichTable(title=f"\n{table.title}", title_justify="left", title_style="bold", box=None, pad_edge=False)
        for index, title in enumerate(table.header):
            drawn.add_column(title, justify="right" if index in table.numeric else "left", overflow="fold")
        for row in table.rows:
            drawn.add_row(*row, style="bold red" if row[-1] == "FAILED" else None)
        console.print(drawn)
