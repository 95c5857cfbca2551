"""Drawing each frame of a figure, and gathering the frames for ``static/sliders.js``."""

import io
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from rbfbook.sliders.recorder import DPI, Recorder, grid

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def as_text(value: Any) -> str:
    """Write a float to three digits, with a proper minus sign and power of ten."""
    if np.asarray(value).dtype.kind != "f":
        return str(value)
    rounded = float(f"{value:.3g}") + 0  # adding zero turns −0 into 0
    digits, _, power = f"{rounded:g}".partition("e")
    if power:
        digits = f"{digits} × 10{str(int(power)).translate(SUPERSCRIPTS)}".removeprefix("1 × ")
    return digits.replace("-", "−").replace("inf", "∞")


@dataclass
class Frame:
    """What one call of ``draw`` produced."""

    artists: list[list]  # for each panel
    readouts: list[tuple[str, str]]
    setup: list  # titles and fixed limits, which every frame must share


def capture(fig: Any, draw: Callable, values: tuple) -> Frame:
    """Call `draw`, and take what it adds off the figure again."""
    before = {a for ax in fig.axes for a in ax.get_children() if a is not ax.legend_}
    readouts = draw(*values)
    columns = {ax.get_position(original=True).x0 for ax in fig.axes}
    if not 1 <= len(fig.axes) <= 3 or len(columns) < len(fig.axes):
        raise ValueError("fig must have one to three panels in a row, with no twin axes.")
    if not before <= {artist for ax in fig.axes for artist in ax.get_children()}:
        raise ValueError("draw must only add to the panels, and remove nothing.")
    added, setup = [], []
    for ax in fig.axes:
        if ax.images or ax.child_axes or ax.name != "rectilinear" or ax.get_label() == "<colorbar>":
            raise ValueError("An Explorer can't show an image, colorbar, inset, polar or 3-D axes.")
        if ax.legend_:  # the figure gets one legend for all panels
            ax.legend_.remove()
        added.append([artist for artist in ax.get_children() if artist not in before])
        _take_off(added[-1])
        ax.set_prop_cycle(None)
        setup += [ax.get_title("left"), ax.get_title()]
        setup += [ax.get_autoscalex_on() or ax.get_xlim(), ax.get_autoscaley_on() or ax.get_ylim()]
    pairs = readouts.items() if isinstance(readouts, Mapping) else ()
    return Frame(added, [(name, as_text(value)) for name, value in pairs], setup)


def _take_off(artists: list[Artist]) -> None:
    for artist in artists:
        Artist.remove(artist)  # a contour set's own method would take its labels along


def save_still(fig: Figure, frame: Frame, caption: str) -> tuple[bytes, Legend | None]:
    """Lay the figure out with this frame on it. Return it as a PNG, and the legend it gained."""
    shown = [ax.add_artist(a) for ax, new in zip(fig.axes, frame.artists, strict=True) for a in new]
    keys = {k: h for ax in fig.axes for h, k in zip(*ax.get_legend_handles_labels(), strict=True)}
    fig.set_layout_engine("constrained")
    legend = None
    if keys:
        rows = 1 + sum(len(key) + 8 for key in keys) // (15 * fig.get_figwidth())  # by characters
        columns = int(np.ceil(len(keys) / rows))
        legend = fig.legend([*keys.values()], [*keys], loc="outside upper center", ncols=columns)
    fig.supxlabel(caption, fontsize="small", parse_math=False)
    png = io.BytesIO()
    fig.savefig(png, format="png", dpi=2 * DPI)
    _take_off(shown)
    return png.getvalue(), legend


def record(fig: Figure, legend: Legend | None, frames: list[Frame]) -> dict[str, Any]:
    """Record the legend, the panels and every frame, in the layout of the still."""
    recorder = Recorder()
    return {
        "legend": _record_legend(recorder, legend, fig.bbox) if legend else [],
        "panels": [_record_panel(recorder, ax) for ax in fig.axes],
        "frames": _record_frames(recorder, fig.axes, frames),
        "marks": [*map(json.loads, recorder.marks)],
    }


def _record_legend(recorder: Recorder, legend: Any, page: Any) -> list:
    """Record each entry by itself, so that the entries can wrap on a narrow screen."""
    Recorder().record([legend], page)  # lays the legend out at this resolution
    entries = []
    for handle, text in zip(legend.legend_handles, legend.texts, strict=True):
        x0, y0, x1, _ = text.get_window_extent(recorder).extents
        box = Bbox([[x0 - 34, y0 - 3], [x1, y0 + 19]])
        entries.append([round(box.width), grid(box).tolist(), recorder.record([handle, text], box)])
    return entries


def _record_panel(recorder: Recorder, ax: Any) -> dict[str, Any]:
    """Record a panel's size, axes and titles."""
    decor = [ax.xaxis, ax.yaxis, *ax.spines.values()] if ax.axison else []
    titles = [a for a in ax.get_children() if isinstance(a, Text) and a not in ax.texts]
    box, outer = ax.bbox, ax.get_tightbbox(recorder, bbox_extra_artists=[])
    margins = [outer.y1 - box.y1, outer.x1 - box.x1, box.y0 - outer.y0, box.x0 - outer.x0]
    return {
        "size": box.size.round(1).tolist(),
        "margins": np.ceil(margins).tolist(),
        "grid": grid(box).tolist(),
        "equal": ax.get_aspect() != "auto",
        "axes": recorder.record(decor + titles, box),
    }


def _record_frames(recorder: Recorder, axes: list[Any], frames: list[Frame]) -> list:
    """List each frame's marks, by panel and bottom first, with its readouts."""
    fixed = [{a: recorder.record([a], ax.bbox) for a in _contents(ax)} for ax in axes]
    recorded = []
    for frame in frames:
        panels = []
        for ax, old, new in zip(axes, fixed, frame.artists, strict=True):
            marks = old | {a: recorder.record([ax.add_artist(a)], ax.bbox) for a in new}
            panels.append([i for a in sorted(marks, key=Artist.get_zorder) for i in marks[a]])
            _take_off(new)
        recorded.append([panels, frame.readouts])
    return recorded


def _contents(ax: Axes) -> list[Artist]:
    return [*ax.lines, *ax.collections, *ax.patches, *ax.texts, *ax.artists]
