"""Record what Matplotlib draws, as marks that ``static/sliders.js`` can show at any size.

A mark is ``[attributes, outline, places]``: SVG attributes and SVG path data. Without places, the
outline stretches with its panel, on the grid that `grid` gives. With them it is a marker or a
label, in tenths of a pixel, and is stamped at each place.
"""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import Collection, PathCollection
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, BboxTransform

__all__ = ["DPI", "Recorder", "grid"]

DPI = 100
TENTHS = Affine2D().scale(10, -10)
LETTERS = {Path.MOVETO: "m", Path.LINETO: "l", Path.CURVE3: "q", Path.CURVE4: "c"}


def grid(box: Bbox) -> np.ndarray:
    """Count half pixels across and down a panel, allowing for a small one to grow on a phone."""
    return 2 * np.maximum(box.size, (320, 200)).round().astype(int)


def _outline(path: Path, transform: Any, clip: Any = None) -> str:
    """Write a path in whole, relative steps, which compress well."""
    path = Path(path.vertices, path.codes)
    path.simplify_threshold = 0.7
    straight = path.codes is None or bool(np.all(np.less_equal(path.codes, Path.LINETO)))
    parts, here, start, previous = [], [0, 0], [0, 0], None
    for vertices, code in path.iter_segments(transform, clip=clip, simplify=straight):
        if code == Path.CLOSEPOLY:
            parts.append("z")
            here = start
        else:
            if not code == previous == Path.LINETO:  # a run of lines needs only one letter
                parts.append(LETTERS[code])
            points = vertices.clip(-1e6, 1e6).round().astype(int).reshape(-1, 2).tolist()
            parts += [f"{x - here[0]} {y - here[1]} " for x, y in points]
            here = points[-1]
            if code == Path.MOVETO:
                start = here
        previous = code
    return "".join(parts).replace(" -", "-")


class Recorder(RendererBase):
    """A renderer that keeps each distinct mark once."""

    def __init__(self) -> None:
        super().__init__()
        self.marks: dict[str, int] = {}

    def record(self, artists: Iterable[Artist], box: Bbox) -> list[int]:
        """Draw artists, bottom first, and return the numbers of their marks."""
        self.box, self.grid = box, grid(box)
        self.drawn: list[list] = []
        self.to_grid = BboxTransform(box.frozen(), Bbox(np.diag(self.grid)[::-1])).frozen()
        for artist in sorted(artists, key=Artist.get_zorder):
            self.artist = artist  # the draw methods are not told whose path they get
            artist.draw(self)
        return [self.marks.setdefault(json.dumps(mark), len(self.marks)) for mark in self.drawn]

    def _add(self, gc: Any, face: Any, outline: str, at: Any = None) -> None:
        style = {"fill": "none" if face is None else to_hex(face, keep_alpha=True)}
        if face is not None and gc.get_forced_alpha():
            style["fill"] = to_hex((*face[:3], gc.get_alpha()), keep_alpha=True)
        if width := self.points_to_pixels(gc.get_linewidth()):
            style |= {"stroke": to_hex(gc.get_rgb(), True), "stroke-width": f"{width:.2f}"}
        if (dashes := gc.get_dashes()[1]) is not None:
            style["stroke-dasharray"] = " ".join(f"{d * DPI / 72:.1f}" for d in dashes)
        if gc.get_clip_rectangle() is not None:
            style["class"] = "clipped"
        if at is not None:
            at = self.to_grid.transform(at)
            at = at[np.all(np.abs(at / self.grid - 0.5) < 1, axis=1)].round().astype(int).tolist()
        if at and self.drawn and self.drawn[-1][:2] == [style, outline] and self.drawn[-1][2]:
            self.drawn[-1][2] += at  # the same stamp as the last, in more places
        elif outline:
            self.drawn.append([style, outline, at])

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        if isinstance(self.artist, PathCollection):  # one point of a scatter plot
            at = transform.transform([[0, 0]])
            centered = transform + Affine2D().translate(*-at[0])
            self._add(gc, rgbFace, _outline(path, centered + TENTHS), at)
        else:
            clip = (*-self.grid, *2 * self.grid) if rgbFace is None else None
            self._add(gc, rgbFace, _outline(path, transform + self.to_grid, clip))

    def draw_markers(self, gc, marker_path, marker_trans, path, trans, rgbFace=None):  # type: ignore[no-untyped-def]
        at = trans.transform(path.vertices)
        if isinstance(self.artist, Collection) and not isinstance(self.artist, PathCollection):
            for x, y in at:  # Matplotlib sends a lone polygon, such as a band, as a marker
                self.draw_path(gc, marker_path, marker_trans + Affine2D().translate(x, y), rgbFace)
        else:
            self._add(gc, rgbFace, _outline(marker_path, marker_trans + TENTHS), at)

    def draw_text(self, gc, x, y, s, prop, angle, ismath=False, mtext=None):  # type: ignore[no-untyped-def]
        # Pin text to the nearest point of the panel, so that its margin doesn't stretch.
        anchor = mtext.get_transform().transform(mtext.get_unitless_position()) if mtext else (x, y)
        at = np.clip(anchor, self.box.min, self.box.max)
        glyphs = Path(*text_to_path.get_text_path(prop, s, ismath))
        scale = self.points_to_pixels(prop.get_size_in_points()) / text_to_path.FONT_SCALE
        place = Affine2D().scale(scale).rotate_deg(angle).translate(x - at[0], y - at[1])
        gc.set_linewidth(0)
        self._add(gc, gc.get_rgb(), _outline(glyphs, place + TENTHS), [at])

    def points_to_pixels(self, points: Any) -> Any:
        return points * DPI / 72

    def flipy(self) -> bool:
        return False
