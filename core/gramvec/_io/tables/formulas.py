"""The `'` that keeps a spreadsheet from taking a cell of a CSV file for a formula."""

import re

# Japanese spreadsheets also obey the wide signs. Text that starts with a guard gets another.
_FORMULA_START = re.compile(r"'*([\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER_OR_DASH = re.compile(r"[-+][.,]?\d[\d.,]*([eE][-+]?\d+)?%?|-")
_QUOTATION = re.compile(r"'.*'", re.DOTALL)
# Where a spreadsheet that expects another separator would start a cell with a formula.
_INNER_FORMULA = re.compile(r"""([,;|\t])(?="*(?: *[=＝]|[+\-@＋－＠](?![\d.]*(?:$|[,;|\s]))))""")


def guarded(text: str) -> str:
    """Put a guard before text that starts like a formula."""
    if not _FORMULA_START.match(text) or _NUMBER_OR_DASH.fullmatch(text):
        return text
    return text if _QUOTATION.fullmatch(text) else f"'{text}"


def unguarded(cell: str) -> str:
    """Undo `guarded`. A cell that also ends in `'` is a quotation, such as `'+'`, and stays."""
    return cell[1:] if guarded(cell[1:]) == cell and not cell.endswith("'") else cell


def guarded_inside(text: str, separator: str) -> str:
    """Put a guard after each other separator than the file's own that a formula follows."""
    return _INNER_FORMULA.sub(lambda found: found[1] + "'" * (found[1] != separator), text)
