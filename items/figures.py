from base64 import b64decode, b64encode
from io import BytesIO
from typing import IO

from django.core import signing
from django.http import Http404, HttpResponse
from PIL import Image, ImageOps

from cdp.refusal import Refusal
from items.models import Figure

MAX_FIGURE_BYTES = 20 * 1024 * 1024
MAX_PIXELS = 60_000_000
LONGEST_SIDE = 1600


def read_figure(file: IO[bytes]) -> Figure:
    """Redraws an uploaded picture, which drops a photo's location and anything hidden in the file."""
    try:
        with Image.open(file, formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Refusal("That picture has over 60 megapixels. Save a smaller copy.", "too_large")
            kind = "jpeg" if image.format in ("JPEG", "MPO") else "png"
            upright = ImageOps.exif_transpose(image)
            if upright.mode == "I;16":
                # Pillow would clip a scanner's 16-bit greys to white.
                upright = upright.point(lambda grey: grey / 256)
            upright = upright.convert("RGB" if kind == "jpeg" else "RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise Refusal(
            "That is not a picture we can read. Use PNG, JPEG, GIF or WebP.", "not_a_picture"
        ) from None

    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    upright.info.clear()
    upright.save(content := BytesIO(), kind, quality=90)
    return Figure(content=content.getvalue(), media_type=f"image/{kind}")


def pack_figure(figure: Figure) -> str:
    """An unsaved figure as signed text, for a form to carry. No page can fill a file field in again."""
    return signing.dumps([b64encode(figure.content).decode(), figure.media_type], salt="figure")


def unpack_figure(packed: str) -> Figure:
    try:
        content, media_type = signing.loads(packed, salt="figure")
    except signing.BadSignature:
        raise Refusal("The picture was lost on the way. Choose it again.", "picture_lost") from None
    return Figure(content=b64decode(content), media_type=media_type)


def figure_response(figure: Figure | None) -> HttpResponse:
    """The picture itself, or 404 if there is none. The caller has checked who may see it."""
    if figure is None:
        raise Http404
    return HttpResponse(bytes(figure.content), content_type=figure.media_type)
