FROM python:3.12-slim-bookworm

# What pygraphviz's wheel links against, and fonts for Latin and Japanese labels in PNG and PDF.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1 fontconfig fonts-liberation fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY app /src/app
COPY gainwood /src/gainwood
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[postgres]" \
    && rm -rf /src \
    && useradd --uid 10001 --create-home gainwood \
    && install -d -o gainwood /data

USER 10001
WORKDIR /data
VOLUME /data

# Code for a generic processor, so that the machine that runs the image can use what the one that built it compiled.
ENV NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=/home/gainwood/kernels GAINWOOD_HOST=0.0.0.0 GAINWOOD_PORT=8000
RUN python -m gainwood.warm_up

# To the server, even the host is another machine: run it with GAINWOOD_API_KEYS, or GAINWOOD_ALLOW_ANONYMOUS=true.
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen(f'http://127.0.0.1:{os.environ[\"GAINWOOD_PORT\"]}/health')"]
CMD ["gainwood", "serve"]
