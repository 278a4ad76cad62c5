import io
from functools import cache
from importlib.util import find_spec
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.thread_warnings import ignoring_warnings
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import FilePath, Number
from pytest_odyssey.office.apps.results import paged
from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.tool_context import ToolContext

INSTALL = "pip install rapidocr onnxruntime"
_MAX_PIXELS = 40_000_000
_LEAST_SIDE = 736
"""The detector enlarges anything smaller, and then takes the words of a line for columns."""


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


@tool
def ocr_recognize_file(desk: ToolContext, file_path: FilePath, page: Number = 1) -> str:
    """Read the text in a .png or .jpg image. It can misread a character."""
    from PIL import Image, ImageOps

    content = desk.contents.bytes(file_path)
    with (
        reading(file_path, "an image"),
        Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "WEBP", "GIF"]) as image,
    ):
        if image.width * image.height > _MAX_PIXELS:
            raise Unreadable(f"it has more than the limit of {_MAX_PIXELS:,} pixels")
        upright = ImageOps.exif_transpose(image.convert("RGBA"))
        picture = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
    if not is_installed():
        raise ActionError(f"OCR is not installed. It is the `ocr` extra of pytest-odyssey: {INSTALL}")
    engine = _engine()
    with reading(file_path, "an image"):
        found = engine(
            _without_blank_paper(picture), use_cls=False
        )  # with the classifier on, upright lines of a scan come out garbled
    boxes = zip(found.boxes.tolist(), found.txts, strict=True) if getattr(found, "txts", None) else ()
    return paged(f"{file_path}:", _lines(list(boxes)) or ["no text was found"], page)


def _without_blank_paper(picture: Any) -> Any:
    """The detector overlooks a line or two on an otherwise empty page."""
    from PIL import ImageOps

    left, top, right, bottom = ImageOps.invert(picture).getbbox() or (0, 0, *picture.size)
    if (right - left) * (bottom - top) * 4 > picture.width * picture.height:
        return picture
    room = max(_LEAST_SIDE - (right - left), 64) // 2, max(_LEAST_SIDE - (bottom - top), 64) // 2
    return ImageOps.expand(picture.crop((left, top, right, bottom)), room, "white")


@cache
def _engine() -> Any:
    with ignoring_warnings():
        from rapidocr import RapidOCR

        return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


def _lines(boxes: list[tuple[list[list[float]], str]]) -> list[str]:
    """Pieces that stand side by side, as in a table, make one line."""
    rows: list[list[tuple[float, str]]] = []
    bottom = -1.0
    for corners, text in sorted(boxes, key=lambda box: box[0][0][1] + box[0][2][1]):
        (left, top), _, (_, low), _ = corners
        if (top + low) / 2 > bottom:
            rows.append([])
            bottom = low
        rows[-1].append((left, text))
    return [" | ".join(text for _, text in sorted(row)) for row in rows]
