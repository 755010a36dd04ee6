"""What each of uvicorn's workers runs: the API and the pages, with settings from the environment."""

import ctypes
import gc
import platform
import sys

from fastapi import FastAPI

from hammerrank.api.app import create_api
from hammerrank.engine.compiled import load_numba_in_background
from hammerrank.settings import load_settings
from hammerrank.web import assets, errors, rendering, site

SWITCH_SECONDS = 0.001
ALLOCATIONS_PER_COLLECTION = 20_000
"""At the default of 700, the requests that wait for one commit are searched for garbage many times."""
MALLOC_OPTIONS = {-8: 2, -3: 4_000_000, -1: 16_000_000}
"""glibc's M_ARENA_MAX, M_MMAP_THRESHOLD and M_TRIM_THRESHOLD. By default each thread keeps the matrices
that it has freed, which adds 100 MB on a list of 2,000 items."""


def create_app() -> FastAPI:
    if platform.libc_ver()[0] == "glibc":
        for option, value in MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)
    load_numba_in_background()
    settings = load_settings()
    branding = assets.Branding(settings)
    rendering.use_branding(branding)
    app = create_api(settings, site.ROUTERS, [assets.FILES, branding.files], errors.answer)
    # A commit gives up the GIL many times, and by default waits 5 ms to get it back.
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # the modules loaded so far need not be searched for garbage again
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    return app
