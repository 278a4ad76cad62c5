"""The OCR tool reads the text in an image. It needs RapidOCR, which is the optional `ocr` extra."""

import io
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.thread_warnings import ignoring_warnings
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import FilePath, Number
from pytest_odyssey.office.apps.results import paged
from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.tool_context import ToolContext

if TYPE_CHECKING:
    from PIL.Image import Image

INSTALL = "pip install rapidocr onnxruntime"
_MAX_PIXELS = 40_000_000
_MIN_SIDE_PIXELS = 736
"""The text detector enlarges a smaller image, and then takes the words of a line for separate columns."""
_MIN_MARGIN_PIXELS = 32


class _TextBox(NamedTuple):
    """A text box is one piece of text that was recognised, with its position in pixels."""

    left: float
    top: float
    bottom: float
    text: str

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def is_installed() -> bool:
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime"))


@tool
def ocr_recognize_file(context: ToolContext, file_path: FilePath, page: Number = 1) -> str:
    """Read the text in a .png or .jpg image. It can misread a character."""
    image = _open_image(file_path, context.contents.bytes(file_path))
    if not is_installed():
        raise ActionError(f"OCR is not installed. It is the `ocr` extra of pytest-odyssey: {INSTALL}")
    engine = _engine()
    with reading(file_path, "an image"):
        # `use_cls` would turn lines that seem to be upside down, and it garbles upright lines of a scan.
        recognition = engine(_without_blank_paper(image), use_cls=False)
    lines = _lines(_text_boxes(recognition))
    return paged(f"{file_path}:", lines or ["no text was found"], page)


def _open_image(path: str, content: bytes) -> "Image":
    """Return the image the right way up, with white wherever it is transparent."""
    from PIL import Image, ImageOps

    with reading(path, "an image"), Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "WEBP", "GIF"]) as image:
        if image.width * image.height > _MAX_PIXELS:
            raise Unreadable(f"it has more than the limit of {_MAX_PIXELS:,} pixels")
        upright = ImageOps.exif_transpose(image.convert("RGBA"))
        white_paper = Image.new("RGBA", upright.size, "white")
        return Image.alpha_composite(white_paper, upright).convert("RGB")


def _without_blank_paper(image: "Image") -> "Image":
    """Crop an image that is at least three quarters blank. The detector overlooks a line or two on an empty page."""
    from PIL import ImageOps

    whole_image = (0, 0, image.width, image.height)
    left, top, right, bottom = ImageOps.invert(image).getbbox() or whole_image
    width = right - left
    height = bottom - top
    if width * height > image.width * image.height / 4:
        return image
    side_margin = max((_MIN_SIDE_PIXELS - width) // 2, _MIN_MARGIN_PIXELS)
    top_margin = max((_MIN_SIDE_PIXELS - height) // 2, _MIN_MARGIN_PIXELS)
    return ImageOps.expand(image.crop((left, top, right, bottom)), (side_margin, top_margin), "white")


@cache
def _engine() -> Any:
    with ignoring_warnings():
        from rapidocr import RapidOCR

        return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


def _text_boxes(recognition: Any) -> list[_TextBox]:
    """Convert RapidOCR's result. If it found no text, the result may not have the attribute `txts` at all."""
    if not getattr(recognition, "txts", None):
        return []
    boxes = []
    for corners, text in zip(recognition.boxes.tolist(), recognition.txts, strict=True):
        (left, top), _, (_, bottom), _ = corners  # clockwise from the top left
        boxes.append(_TextBox(left, top, bottom, text))
    return boxes


def _lines(boxes: list[_TextBox]) -> list[str]:
    """Return the text from top to bottom. Boxes that stand side by side, as in a table, make one line."""
    rows: list[list[_TextBox]] = []
    for box in sorted(boxes, key=lambda box: box.middle):
        if rows and box.middle <= rows[-1][0].bottom:
            rows[-1].append(box)
        else:
            rows.append([box])
    lines = []
    for row in rows:
        row.sort(key=lambda box: (box.left, box.text))
        lines.append(" | ".join(box.text for box in row))
    return lines
