FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY app app
COPY migrations migrations
RUN python -m venv /opt/hammerrank \
    && /opt/hammerrank/bin/pip install --no-cache-dir --constraint constraints.txt '.[redis]'

FROM python:3.11-slim
# For names in a PNG chart that are not in Latin, Greek or Cyrillic letters.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-core fonts-noto-color-emoji fonts-wqy-microhei \
    && rm -r /var/lib/apt/lists
COPY --from=build /opt/hammerrank /opt/hammerrank
RUN useradd --uid 10001 --create-home hammerrank && install --directory --owner hammerrank /data
ENV PATH=/opt/hammerrank/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
# Without HAMMERRANK_DATABASE_URL, the SQLite file goes here.
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
CMD ["hammerrank", "serve", "--host", "0.0.0.0"]
