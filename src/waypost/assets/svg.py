"""Reading an SVG so that nothing in it reaches outside it."""

from __future__ import annotations

import base64
import io
import re
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.parsers import expat

from waypost.assets.sizing import Size, check_size
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE

_NAMESPACE = "http://www.w3.org/2000/svg"
_MOST_EXPANDED, _DEEPEST, _MOST_EMBEDDINGS = 10 * MEGABYTE, 200, 3
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16, "ex": 8}
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"


class Svg:
    def __init__(self, content: bytes, embeddings: int = 0) -> None:
        try:
            _check_expansion(content)
            self._root = ElementTree.fromstring(content)
        except (expat.ExpatError, ElementTree.ParseError, ValueError, LookupError) as error:
            raise Refused(f"it is neither a PNG nor a well-formed SVG ({error}). Export it again.") from None
        if _local(self._root.tag) != "svg":
            raise Refused("it is XML, but not an SVG. Give an SVG or a PNG.")
        if self._root.tag == "svg":  # as copied from a page
            self._root.set("xmlns", _NAMESPACE)
        self.left_out: list[str] = []
        self._embeddings = embeddings
        self._close_off(self._root, 0)

    def has(self, tag: str) -> bool:
        return any(_local(element.tag) == tag for element in self._root.iter())

    def own_size(self) -> tuple[float, float]:
        width, height = (_length(self._root.get(side, "")) for side in ("width", "height"))
        box = [_length(number) for number in re.findall(_NUMBER, self._root.get("viewBox", ""))[2:]]
        if width and height:
            return width, height
        if len(box) != 2 or not all(box):
            raise Refused("it has no size. Give its <svg> a viewBox, or a width and a height.")
        factor = width / box[0] if width else height / box[1] if height else 1
        return box[0] * factor, box[1] * factor

    def text_at(self, size: Size) -> str:
        """Drawn anew at each size, so that small icons stay sharp."""
        width, height = self.own_size()
        root = ElementTree.Element(self._root.tag, self._root.attrib, width=str(size[0]), height=str(size[1]))
        root.extend(self._root)
        box = [float(number) for number in re.findall(_NUMBER, root.get("viewBox", ""))]
        if len(box) != 4 or min(box[2:]) <= 0:
            box = [0, 0, width, height]
            root.set("viewBox", f"0 0 {width} {height}")
        if abs(box[2] * height / (box[3] * width) - 1) < 0.001:  # or rounding would leave a faint edge
            root.set("preserveAspectRatio", "none")
        return ElementTree.tostring(root, encoding="unicode")

    def _close_off(self, element: ElementTree.Element, depth: int) -> None:
        """resvg follows nothing but `href`, which on a picture it takes for a file's path."""
        if depth > _DEEPEST:
            raise Refused(f"its elements nest over {_DEEPEST} deep. Flatten its groups.")
        tag = _local(element.tag)
        for key in [key for key in element.attrib if _local(key) == "href"]:
            target = element.attrib.pop(key).strip()
            if target.startswith("#") and tag != "image" and not {"/", "\\"}.intersection(target):
                element.set(key, target)
            elif target.startswith("data:") and tag in ("image", "feImage"):
                element.set(key, self._embedded(target))
            elif tag != "a":
                self.left_out.append(target[:100])
        for child in element:
            self._close_off(child, depth + 1)

    def _embedded(self, url: str) -> str:
        """Written again from what was checked, so that resvg cannot read it in another way."""
        from PIL import Image

        head, _, body = url.partition(",")
        try:
            content = unquote_to_bytes(body)
            content = base64.b64decode(content + b"==") if head.endswith("base64") else content
            if "svg" in head and self._embeddings < _MOST_EMBEDDINGS:
                inner = Svg(content, self._embeddings + 1)
                self.left_out += inner.left_out
                kind, content = "svg+xml", ElementTree.tostring(inner._root)
            else:
                picture = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP"))
                check_size(picture.size, "a picture in it", "Shrink that first.")
                kind = (picture.format or "").lower().replace("mpo", "jpeg")
        except (OSError, ValueError):
            raise Refused("a picture embedded in it cannot be read. Export it again.") from None
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _check_expansion(content: bytes) -> None:
    """Illustrator declares plain entities, so those pass."""
    growth = 0

    def entity(name: str, _is_parameter: bool, value: str | None, *_rest: str | None) -> None:
        nonlocal growth
        if value is None or "&" in value:
            raise Refused(f"its entity '{name[:40]}' refers to a file or to another entity. Write its text in place.")
        growth = max(growth, len(value) * references)
        if growth > _MOST_EXPANDED:
            raise Refused(f"its entities could expand to over {_MOST_EXPANDED // MEGABYTE} MB. Write them in place.")

    def attribute(_element: str, name: str, _kind: str, default: str | None, _required: int) -> None:
        nonlocal growth
        growth += (len(name) + len(default)) * elements if default is not None else 0
        if growth > _MOST_EXPANDED:
            raise Refused("its DOCTYPE gives attributes too much default text. Remove the DOCTYPE.")

    references, elements = content.count(b"&"), content.count(b"<")
    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.AttlistDeclHandler = entity, attribute
    parser.Parse(content, True)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _length(text: str) -> float:
    """In pixels, or 0 for a percentage or nonsense."""
    match = re.fullmatch(rf"({_NUMBER})\s*([a-z]*)", text.strip().lower())
    pixels = float(match[1]) * _PIXELS.get(match[2], 0) if match else 0
    return pixels if 1e-6 < pixels < 1e9 else 0
