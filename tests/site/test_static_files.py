"""Static files and pages come compressed to those who ask, and whole to those who do not."""

import gzip

import httpx
import pytest

from hammerrank.web import assets

SCRIPT = f"{assets.PREFIX}/js/dom.js"
SOURCE = (assets.FOLDER / "js/dom.js").read_bytes()


def raw(site, path, accepted):
    with httpx.stream("GET", site.url + path, headers={"accept-encoding": accepted}) as response:
        return response.headers, b"".join(response.iter_raw())


@pytest.mark.parametrize("accepted", ["gzip", "gzip, deflate, br, zstd", "br;q=1.0, GZIP;q=0.5"])
def test_a_script_is_compressed(site, accepted):
    headers, body = raw(site, SCRIPT, accepted)
    assert gzip.decompress(body) == SOURCE
    assert headers["content-encoding"] == "gzip"
    assert headers["content-length"] == str(len(body))
    assert headers["vary"] == "accept-encoding"
    assert "immutable" in headers["cache-control"]
    assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("accepted", ["identity", "", "br", "gzip;q=0", "gzip; q=0.0, br"])
def test_a_client_that_does_not_take_gzip_gets_the_file_itself(site, accepted):
    headers, body = raw(site, SCRIPT, accepted)
    assert body == SOURCE
    assert "content-encoding" not in headers


def test_only_the_listed_files_are_served(site):
    assert httpx.head(site.url + SCRIPT).status_code == 200
    for path in ("/js/none.js", "/js", "/js/%2e%2e/%2e%2e/assets.py"):
        assert httpx.get(site.url + assets.PREFIX + path).status_code == 404
    assert httpx.post(site.url + SCRIPT).status_code == 404
