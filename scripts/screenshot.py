"""Make docs/screenshot.svg: two moments of `remind demo` in a real terminal.

GitHub loads no fonts for an image, so each character is positioned separately, and lines and
blocks are drawn as shapes. The image then looks right in any monospace font.
"""

import os
import sys
import time
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path
from typing import cast

import pexpect
import pyte

Frame = list[list[pyte.screens.Char]]

TARGET = Path(__file__).parent.parent / "docs" / "screenshot.svg"
COLUMNS, ROWS = 116, 36
SUGGESTION_ROWS = 14  # The first frame shows only the top of the screen.
CAPTIONS = (
    "1. remind notices what you keep asking for. One key makes it a rule.",
    "2. Later the agent forgets, and the rule holds its commit.",
)
CAPTION_HEIGHT = 44
TITLE = "remind's demo: a suggested rule is accepted, and later holds a commit that omits it"
W, H, MARGIN = 9, 20, 12  # A cell's width and height, and the screen's margin, in pixels.
FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
# For each character: an SVG path from the cell's top left corner, and a stroke width.
SHAPES = {
    "─": ("m0 10h9", 1),
    "│": ("m4.5 0v20", 1),
    "╭": ("m9 10q-4.5 0 -4.5 5v5", 1),
    "╮": ("m0 10q4.5 0 4.5 5v5", 1),
    "╰": ("m9 10q-4.5 0 -4.5 -5v-5", 1),
    "╯": ("m0 10q4.5 0 4.5 -5v-5", 1),
    "▎": ("m1.5 0v20", 3),
    "▐": ("m7 0v20", 4),
}


def read_until(demo: pexpect.spawn, stream: pyte.ByteStream, text: str, pause: float = 0) -> None:
    """Feed the terminal until `pause` seconds after `text` has appeared."""
    screen = cast(pyte.Screen, stream.listener)
    deadline, seen = time.monotonic() + 90, float("inf")
    while time.monotonic() < deadline:
        try:
            stream.feed(demo.read_nonblocking(1 << 16, timeout=0.05))
        except pexpect.TIMEOUT:  # Between frames.
            if text in "".join(screen.display):
                seen = min(seen, time.monotonic())
            if time.monotonic() > seen + pause:
                return
    sys.exit(f"{text!r} did not appear. The screen was:\n" + "\n".join(screen.display))


def capture() -> list[Frame]:
    screen = pyte.Screen(COLUMNS, ROWS)
    stream = pyte.ByteStream(screen)

    def frame(rows: int) -> Frame:
        return [[screen.buffer[y][x] for x in range(COLUMNS)] for y in range(rows)]

    environ = {name: os.environ[name] for name in ("PATH", "HOME")}
    environ |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
    program = str(Path(sys.executable).with_name("remind"))
    with pexpect.spawn(program, ["demo"], dimensions=(ROWS, COLUMNS), env=environ) as demo:
        read_until(demo, stream, "You asked for this")
        demo.sendcontrol("n")
        read_until(demo, stream, "x dismiss", pause=2)
        suggestion = frame(SUGGESTION_ROWS)
        demo.send("a")
        demo.sendcontrol("n")
        read_until(demo, stream, "No file that matches", pause=3)  # Highlights have faded by then.
        frames = [suggestion, frame(ROWS)]
        demo.sendcontrol("q")
        demo.expect(pexpect.EOF)
    return frames


def svg_elements(frames: list[Frame]) -> Iterator[str]:
    background = frames[0][1][0].bg
    width = COLUMNS * W + 2 * MARGIN
    height = sum(CAPTION_HEIGHT + len(frame) * H for frame in frames) + 2 * MARGIN
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{-MARGIN} {-MARGIN} {width} {height}" font-family="{FONTS}" font-size="15" '
        'style="font-variant-ligatures: none">'
    )
    yield f"<title>{TITLE}</title>"
    yield (
        f'<rect x="{-MARGIN}" y="{-MARGIN}" width="{width}" height="{height}" rx="10" '
        f'fill="#{background}"/>'
    )
    top = 0
    for caption, frame in zip(CAPTIONS, frames, strict=True):
        yield f'<rect y="{top + 6}" width="{COLUMNS * W}" height="32" rx="6" fill="#e6e6e6"/>'
        yield f'<text x="{W}" y="{top + 28}" font-size="17" font-weight="bold">{caption}</text>'
        yield f'<g transform="translate(0 {top + CAPTION_HEIGHT})">'
        yield from frame_elements(frame, background)
        yield "</g>"
        top += CAPTION_HEIGHT + len(frame) * H
    yield "</svg>\n"


def frame_elements(frame: Frame, background: str) -> Iterator[str]:
    strokes: dict[tuple[str, int], str] = {}
    for y, row in enumerate(frame):
        cells = list(enumerate(row))
        for fill, group in groupby(cells, lambda cell: cell[1].bg):
            if (run := list(group)) and fill not in (background, "default"):
                box = f'x="{run[0][0] * W}" y="{y * H}" width="{len(run) * W}" height="{H}"'
                yield f'<rect {box} fill="#{fill}" shape-rendering="crispEdges"/>'
        for x, char in cells:
            if char.data in SHAPES or char.strikethrough:
                path, thickness = SHAPES.get(char.data, SHAPES["─"])
                pen = (char.fg, thickness)
                strokes[pen] = f"{strokes.get(pen, '')}M{x * W} {y * H}{path}"
        letters = [(x, char) for x, char in cells if char.data.strip() and char.data not in SHAPES]
        for (fill, bold), group in groupby(letters, lambda cell: (cell[1].fg, cell[1].bold)):
            run = list(group)
            positions = " ".join(str(x * W) for x, _ in run)
            weight = ' font-weight="bold"' if bold else ""
            text = escape("".join(char.data for _, char in run))
            yield f'<text x="{positions}" y="{y * H + 15}" fill="#{fill}"{weight}>{text}</text>'
    for (colour, thickness), path in strokes.items():
        yield f'<path d="{path}" fill="none" stroke="#{colour}" stroke-width="{thickness}"/>'


def main() -> None:
    TARGET.write_text("\n".join(svg_elements(capture())), "utf-8")
    print(f"Wrote {TARGET}")


if __name__ == "__main__":
    main()
