"""How large a converted picture is."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.record import Record

LONGEST_SIDE, MOST_PIXELS = 16_383, 40_000_000
"""The side is WebP's own limit."""
ICON_SIDES = (16, 32, 48, 64, 128, 256)

Size = tuple[int, int]


class Frame(Record):
    picture: Size
    canvas: Size


class Wish(Record):
    width: int | None
    height: int | None
    scale: float | None
    size: int | None
    multi: bool

    def check(self, is_icon: bool) -> None:
        for name in ("width", "height", "scale", "size"):
            if (value := getattr(self, name)) is not None and not 0 < value <= LONGEST_SIDE:
                raise Refused(f"--{name} must be above 0 and at most {LONGEST_SIDE:,}.")
        if sum(map(bool, (self.width or self.height, self.scale, self.size, self.multi))) > 1:
            raise Refused("these options disagree. Give one of --width and --height, --scale, --size or --multi.")
        if self.multi and not is_icon:
            raise Refused("only an icon holds several sizes. End the output's name in .ico, or drop --multi.")

    def frames(self, width: float, height: float, is_icon: bool) -> list[Frame]:
        """For a picture of this size of its own, the largest first."""
        longest = max(width, height)
        if self.multi or self.size or (is_icon and not (self.width or self.height or self.scale)):
            sides = ICON_SIDES[::-1] if self.multi else [self.size or min(max(round(longest), 1), ICON_SIDES[-1])]
            frames = [Frame(_scaled(width, height, side / longest), (side, side)) for side in sides]
        else:
            factor = self.width / width if self.width else self.height / height if self.height else self.scale or 1
            size = (self.width, self.height) if self.width and self.height else _scaled(width, height, factor)
            frames = [Frame(size, size)]
        check_size(frames[0].canvas, "the output", "Ask for less with --width or --size.")
        if is_icon and max(frames[0].canvas) > ICON_SIDES[-1]:
            raise Refused(f"an icon's side is at most {ICON_SIDES[-1]} pixels. Ask for less with --size.")
        return frames


def check_size(size: Size, what: str, way_out: str) -> None:
    if max(size) > LONGEST_SIDE or size[0] * size[1] > MOST_PIXELS:
        limits = f"{LONGEST_SIDE:,} a side or {MOST_PIXELS:,} in all"
        raise Refused(f"{what} has {size[0]:,} x {size[1]:,} pixels, over the limit of {limits}. {way_out}")


def _scaled(width: float, height: float, factor: float) -> Size:
    return max(round(width * factor), 1), max(round(height * factor), 1)
