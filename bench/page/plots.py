"""Bar charts for the performance page, as SVG."""

from html import escape

from beds.programs import ROOT

FOLDER = ROOT / "docs" / "figures"
COLOURS = ("#0072b2", "#8c8c8c", "#e69f00", "#009e73")
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 720, 210, 60, 58, 12, 10


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def draw(name: str, title: str, series: list[str], rows: list[list[str]], mark: int = 0) -> None:
    """Each row is a label and a figure for each series. A dashed line stands at `mark`."""
    values = [[float(cell.replace(",", "")) for cell in row[1:]] for row in rows]
    scale = (WIDTH - LEFT - RIGHT) / max(mark, *(value for row in values for value in row))
    pitch = BAR * len(series) + GAP
    height = TOP + pitch * len(rows) + 14
    parts = [text(12, 22, title, 'font-size="14" font-weight="bold"')]
    if mark:
        x = LEFT + mark * scale
        line = f"M{x:.0f} {TOP - 4}V{height - 18}"
        parts.append(f'<path d="{line}" stroke="#444" stroke-dasharray="4 3"/>')
        parts.append(text(x, height - 5, "equal speed", 'text-anchor="middle"'))
    for column, label in enumerate(series):
        x, fill = LEFT + 120 * column, f'fill="{COLOURS[column]}"'
        parts.append(f'<rect x="{x}" y="34" width="11" height="11" {fill}/>')
        parts.append(text(x + 16, 44, label))
        for index, row in enumerate(rows):
            y, length = TOP + pitch * index + BAR * column, scale * values[index][column]
            parts.append(
                f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR - 1}" {fill}/>'
            )
            parts.append(text(LEFT + length + 4, y + 9, row[1 + column], 'font-size="10"'))
    for index, row in enumerate(rows):
        y = TOP + pitch * index + BAR * len(series) // 2 + 4
        parts.append(text(LEFT - 8, y, row[0], 'text-anchor="end"'))
    (FOLDER / f"{name}.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="DejaVu Sans, sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n",
        encoding="utf-8",
    )
