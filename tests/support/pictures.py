"""Generated pictures."""

import io

from PIL import Image


def picture(colour="red", size=(40, 30), format="PNG", mode="RGB", **options):
    Image.new(mode, size, colour).save(file := io.BytesIO(), format, **options)
    return file.getvalue()
