"""From an uploaded picture to the small WebP file that is stored, and from that to a thumbnail."""

import io
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from hammerrank.errors import InvalidInput, LimitExceeded
from hammerrank.settings import Settings

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
MEDIA_TYPE = "image/webp"
LONGEST_SIDE = 800
QUALITY = 80
THUMBNAIL_SIDE = 64
"""About twice the side of a picture in a ranking's row, for dense screens."""
THUMBNAIL_QUALITY = 65

_decoding = threading.Lock()
"""Pictures are decoded one at a time, as a picture takes 4 bytes a pixel, and copies of that."""


def encode(upload: bytes, settings: Settings, *, is_archived: bool = False) -> bytes:
    """Returns an upright sRGB WebP with no metadata. One that we archived is kept, lest each move blur it."""
    from PIL import Image  # most processes never need it

    try:
        with _decoding, Image.open(io.BytesIO(upload), formats=FORMATS) as image:
            if image.width * image.height > settings.max_picture_pixels:
                raise Image.DecompressionBombError
            is_kept = is_archived and _is_as_stored(image, upload)
            image.draft(None, (2 * LONGEST_SIDE, 2 * LONGEST_SIDE))  # a JPEG is decoded at a smaller size
            image.load()
            return upload if is_kept else _as_webp(image)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        message = f"A picture can have up to {settings.max_picture_pixels:,} pixels. Make this one smaller."
        raise LimitExceeded("picture_too_large", message) from None
    except Exception as error:  # Pillow's decoders raise many kinds for a damaged file
        message = "That file is damaged, or is not a JPEG, PNG, WebP or GIF picture."
        raise InvalidInput("invalid_picture", message) from error


def thumbnail(stored: bytes) -> bytes:
    """Returns the middle square of a stored picture, made small."""
    from PIL import Image, ImageOps

    encoded = io.BytesIO()
    with Image.open(io.BytesIO(stored), formats=("WEBP",)) as image:
        ImageOps.fit(image, (THUMBNAIL_SIDE, THUMBNAIL_SIDE)).save(encoded, "WEBP", quality=THUMBNAIL_QUALITY)
    return encoded.getvalue()


def _is_as_stored(image: "Image", file: bytes) -> bool:
    has_metadata = not image.info.keys().isdisjoint(("exif", "xmp", "icc_profile"))
    is_small = max(image.size) <= LONGEST_SIDE and len(file) < image.width * image.height * 2 + 100
    is_still_webp = image.format == "WEBP" and not getattr(image, "is_animated", False)
    return is_still_webp and is_small and not has_metadata


def _as_webp(image: "Image") -> bytes:
    from PIL import ImageCms, ImageOps

    ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "I;16":  # converting it would clip it to white
        image = image.point(lambda value: value / 256)
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:  # converting copies it even if nothing changes
        image = image.convert(mode)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    if profile:
        with suppress(ImageCms.PyCMSError):  # browsers ignore a damaged profile too
            ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), inPlace=True
            )
    image.info.clear()
    encoded = io.BytesIO()
    image.save(encoded, "WEBP", quality=QUALITY)
    return encoded.getvalue()
