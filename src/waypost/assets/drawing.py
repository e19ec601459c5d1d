"""Turning one picture into another. It runs as a process of its own, since a small SVG can ask for endless work."""

from __future__ import annotations

import io
import pickle
import sys
import tempfile
import warnings

import resvg_py
from PIL import Image, ImageOps

from waypost.assets.sizing import Frame, Size, Wish, check_size
from waypost.assets.svg import Svg
from waypost.base.errors import Refused

_MOST_MEMORY = 3 << 30
_Drawn = tuple[list[Frame], list[Image.Image], list[str]]


def draw(content: bytes, form: str, wish: Wish) -> tuple[bytes, list[Size], list[str]]:
    """The new file, its sizes, and warnings."""
    read = _from_png if content.startswith(b"\x89PNG") else _from_svg
    frames, pictures, notes = read(content, wish, form == "ico")
    first, *others = (_framed(picture, frame) for picture, frame in zip(pictures, frames, strict=True))
    sizes, file = sorted(frame.canvas for frame in frames), io.BytesIO()
    if form == "ico":
        first.save(file, form, sizes=sizes, append_images=others)
    else:
        first.save(file, form, lossless=True, icc_profile=pictures[0].info.get("icc_profile"))
    return file.getvalue(), sizes, notes


def _from_png(content: bytes, wish: Wish, is_icon: bool) -> _Drawn:
    try:
        picture: Image.Image = Image.open(io.BytesIO(content), formats=("PNG",))
        check_size(picture.size, "it", "Shrink it first.")
        notes = ["only the first frame of the animation was used."] * getattr(picture, "is_animated", False)
        if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey to white
            picture = picture.point(lambda value: value / 257)
        picture = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, SyntaxError, ValueError):
        raise Refused("it is a damaged PNG. Export it again.") from None
    frames = wish.frames(*picture.size, is_icon)
    return frames, [picture] * len(frames), notes


def _from_svg(content: bytes, wish: Wish, is_icon: bool) -> _Drawn:
    svg = Svg(content)
    width, height = svg.own_size()
    frames = wish.frames(width, height, is_icon)
    sizes = [frame.picture for frame in frames]
    if wish.width and wish.height:  # drawn in its own shape, and then stretched
        is_wider = wish.width / width > wish.height / height
        covering = Wish(wish.width, None, None, None, False) if is_wider else Wish(None, wish.height, None, None, False)
        sizes = [covering.frames(width, height, False)[0].picture]
    notes = [f"{target!r} is outside the SVG, and was left out." for target in dict.fromkeys(svg.left_out)][:20]
    notes += ["HTML inside <foreignObject> is not drawn."] * svg.has("foreignObject")
    return frames, [_rendered(svg, size) for size in sizes], notes


def _rendered(svg: Svg, size: Size) -> Image.Image:
    # resvg takes an feImage's `#name` that no element has for a file, so it looks in an empty folder.
    with tempfile.TemporaryDirectory() as empty:
        try:
            png = resvg_py.svg_to_bytes(svg.text_at(size), dpi=96, resources_dir=empty)
        except ValueError as error:
            raise Refused(f"it cannot be drawn ({error}). Export it again.") from None
    return Image.open(io.BytesIO(png))


def _framed(picture: Image.Image, frame: Frame) -> Image.Image:
    canvas = Image.new("RGBA", frame.canvas)
    corner = (frame.canvas[0] - frame.picture[0]) // 2, (frame.canvas[1] - frame.picture[1]) // 2
    canvas.paste(picture.resize(frame.picture, Image.Resampling.LANCZOS), corner)
    return canvas


def _serve() -> None:
    content, form, wish, seconds = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        # The limit on time also ends a process whose parent was killed.
        for kind, most in ((resource.RLIMIT_DATA, _MOST_MEMORY), (resource.RLIMIT_CPU, seconds + 5)):
            if resource.getrlimit(kind)[1] == resource.RLIM_INFINITY:
                resource.setrlimit(kind, (most, most))
    warnings.simplefilter("ignore")
    Image.MAX_IMAGE_PIXELS = None  # `check_size` is stricter, and says why
    try:
        answer: object = draw(content, form, wish)
    except Refused as refusal:
        answer = refusal
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
