"""Tables as LaTeX floats that need only booktabs, and fit the text width of a one-column paper."""

import re
import unicodedata
from functools import partial

from textgan_bench.report.tables import layout
from textgan_bench.report.tables.layout import Column, Table, Value, printable

# Lengths in points at \footnotesize, where a digit is 4.25 wide. The standard article's text is 345 wide.
ROOM, DIGIT, LETTER, SMALL_DIGIT, GAP = 345, 4.25, 4.8, 3.7, 6
LINES = 50  # of tabulars and notes that fit on a page
LONGEST_NAME, HEADING = 28, 12  # in characters; longer ones wrap

_MARKS = {
    layout.BETTER: r"\bigtriangleup",
    layout.WORSE: r"\bigtriangledown",
    layout.BROKEN: r"\dagger",
    layout.NOT_COMPARABLE: r"\neq",
    layout.FEWER_SEEDS: r"\ddagger",
    layout.PRETRAINING: r"\S",
    layout.ESTIMATED: r"\sim",
    layout.BOUND: r"\leq",
    layout.UNCHECKED: "?",
}
_SYMBOLS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # they would be read as options of \\
    **{mark: f"${command}$" for mark, command in _MARKS.items() if mark != layout.UNCHECKED},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    layout.DASH: r"\textendash{}",
}
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]|[ßæÆøØłŁœŒ]")


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii() or (
        character < "\u0180" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", character))
    ):
        return character
    # pdfLaTeX stops at a character that it has no glyph for. Only XeTeX and LuaTeX define \Uchar.
    return rf"\ifdefined\Uchar {character}\else{{[U+{ord(character):04X}]}}\fi{{}}"


def escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(map(_character, printable(text))))


def _raised(marks: str) -> str:
    return f"$^{{{''.join(f'{{{_MARKS[mark]}}}' for mark in marks)}}}$" if marks else ""


def _cell(value: Value, column: Column) -> str:
    """Two columns, so that the means line up whatever follows them."""
    if column.words:
        return f"& {escaped(value.text)}"
    text = re.sub("^[-+]", r"$\g<0>$", value.text).replace(layout.DASH, _SYMBOLS[layout.DASH])
    margin = rf"{{\tiny\,$\pm${value.margin}}}" if value.margin else ""
    return (rf"\textbf{{{text}}}" if value.bold else text) + f" & {margin}{_raised(value.marks)}"


def _width(table: Table, column: Column) -> int:
    values = table.values(column)
    text = max(len(value.text) for value in values) * DIGIT + 4
    rest = max(
        SMALL_DIGIT * (len(value.margin) + 2 * bool(value.margin)) + 6 * len(value.marks) for value in values
    )
    return round(
        GAP + max(text + rest, LETTER * max(len(part) + 1 for part in column.heading_lines(HEADING)))
    )


def _tabular(table: Table, columns: list[Column], name_column: str) -> list[str]:
    stacked = [r"\\".join(escaped(part) for part in column.heading_lines(HEADING)) for column in columns]
    headings = [
        rf"\multicolumn{{2}}{{c}}{{\begin{{tabular}}[b]{{@{{}}c@{{}}}}{text}\end{{tabular}}}}"
        for text in stacked
    ]
    lines = [
        rf"\begin{{tabular}}{{{name_column}{' r@{}l' * len(columns)}}}",
        r"\toprule",
        " & ".join(["Method", *headings]) + r" \\",
    ]
    for section in table.block(columns):
        lines.append(r"\midrule")
        if section.title:
            lines.append(
                rf"\multicolumn{{{1 + 2 * len(columns)}}}{{l}}{{\emph{{{escaped(section.title)}}}}} \\"
            )
        for line in section.lines:
            cells = [_cell(line.values.get(column.metric, Value()), column) for column in columns]
            name = escaped(line.name)
            if len(line.heading) > LONGEST_NAME:  # it may have no space to break at
                name = r"\raggedright " + r"\allowbreak{}".join(map(escaped, line.name))
            lines.append(" & ".join([name + _raised(line.marks), *cells]) + r" \\")
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def latex(table: Table) -> str:
    """One float, with wide tables stacked in blocks. Only what would overflow a page goes on in another."""
    if not table.columns:
        return "\n".join(f"% {printable(text)}" for text in [table.title, *table.summary, *table.notes])
    longest = max(len(line.heading) for section in table.sections for line in section.lines)
    name_width = round(min(max(longest, 6), LONGEST_NAME) * LETTER)
    name_column = f"p{{{name_width}pt}}" if longest > LONGEST_NAME else "l"
    room = ROOM - name_width - GAP
    table = table.fitted(partial(_width, table), room)
    notes = [*table.summary, *table.footnotes()]
    parts = [
        [*_tabular(table, columns, name_column), r"\par\smallskip"]
        for columns in table.split([_width(table, column) for column in table.columns], room)
    ]
    pages: list[list[str]] = [[]]
    used = 0.0
    small = [[rf"{{\scriptsize\raggedright {escaped(note)}\par}}"] for note in notes]
    heights = [len(part) - 2 for part in parts] + [0.85 * (1 + len(note) // 90) for note in notes]
    for part, height in zip(parts + small, heights, strict=True):
        if used and used + height > LINES:
            pages, used = [*pages, []], 0
        pages[-1] += part
        used += height
    label = re.sub("[^a-z0-9]+", "-", table.key.lower()).strip("-")
    lines = [r"% Needs \usepackage{booktabs}."]
    for number, page in enumerate(pages):
        caption = rf"\caption{{{escaped(table.title)}{' (continued)' * bool(number)}.}}"
        lines += [r"\begin{table}[htbp]", caption, *[rf"\label{{tab:{label}}}"] * (not number), r"\smallskip"]
        lines += [rf"\centering\footnotesize\setlength{{\tabcolsep}}{{{GAP // 2}pt}}", *page, r"\end{table}"]
    return "\n".join(lines + [f"% {printable(signature)}" for signature in table.signatures])
