"""Draws level.svg from plays.csv, the blind plays of `tenure`, with the fit that a run's report would give them.

python docs/images/level.py
"""

import csv
from pathlib import Path

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.level_reached import level_reached

HERE = Path(__file__).resolve().parent
LEFT, RIGHT, TOP, BOTTOM = 70, 610, 78, 250
BLUE, INK, SOFT, GRID = "#2563c9", "#1c2330", "#5b6575", "#e1e5ec"


def x(level):
    return round(LEFT + 20 + (level - 1) / 7 * (RIGHT - LEFT - 40), 1)


def y(share):
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def text(left, top, words, anchor="middle", size=12, colour=SOFT):
    return f'<text x="{left}" y="{top}" text-anchor="{anchor}" font-size="{size}" fill="{colour}">{words}</text>'


def main():
    results = []
    with (HERE / "plays.csv").open() as file:
        for play in csv.DictReader(file):
            if play["mode"] != "with rules":
                tags = {"family": play["job"], "level": int(play["level"])}
                results.append(Result("tenure", play["job"], 0, 1, None, play["outcome"], None, tags=tags))
    reached = level_reached(results)

    parts = [
        '<rect width="640" height="310" rx="8" fill="white"/>',
        text(20, 26, f"Level reached: {reached.text} (95% interval: {reached.interval_text})", "start", 16, INK),
        text(20, 45, f"Jobs passed by a strong model, in {len(results)} blind plays, and the fitted curve", "start"),
        text((LEFT + RIGHT) / 2, 298, "level"),
    ]
    for share in (0, 0.5, 1):
        parts.append(f'<path d="M{LEFT} {y(share)}H{RIGHT}" stroke="{GRID}"/>')
        parts.append(text(LEFT - 8, y(share) + 4, f"{share:.0%}", "end"))
    parts += [text(x(level), BOTTOM + 26, level) for level in range(1, 9)]
    low, high = reached.interval[0] or reached.rungs[0].level, reached.interval[1] or reached.rungs[-1].level
    parts.append(f'<path d="M{x(low)} {y(0.5)}H{x(high)}" stroke="{BLUE}" stroke-width="5" opacity="0.25"/>')
    curve = " ".join(f"{x(level)},{y(chance)}" for level, chance in reached.curve)
    parts.append(f'<polyline points="{curve}" fill="none" stroke="{BLUE}" stroke-width="2"/>')
    for rung in reached.rungs:
        left, top = x(rung.level), y(rung.passed / rung.episodes)
        parts.append(f'<circle cx="{left}" cy="{top}" r="5" fill="{BLUE}" stroke="white"/>')
        parts.append(text(left, top - 10, f"{rung.passed} of {rung.episodes}", size=11))
    opening = '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="310" font-family="sans-serif">'
    (HERE / "level.svg").write_text("\n".join([opening, *parts, "</svg>", ""]))


if __name__ == "__main__":
    main()
