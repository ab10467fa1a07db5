# One image serves, trains, and runs Dask's scheduler and workers.

FROM python:3.11-slim-bookworm AS build
# More to install, such as s3fs or gcsfs for a corpus in an object store.
ARG EXTRA_PACKAGES=""
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY deploy/requirements.txt ./
RUN python -m venv /opt/gramvec \
    && /opt/gramvec/bin/pip install --only-binary :all: -r requirements.txt $EXTRA_PACKAGES
COPY pyproject.toml README.md LICENSE ./
COPY core core
COPY trainer trainer
COPY app app
RUN /opt/gramvec/bin/pip install --no-deps . && /opt/gramvec/bin/pip check

FROM python:3.11-slim-bookworm
COPY --from=build /opt/gramvec /opt/gramvec
COPY deploy/roll-out.sh /opt/gramvec/
# Compiled code suits one kind of CPU, so it is cached at run time and not built into the image.
RUN install -d -m 1777 /cache && install -d -m 775 -o 10001 -g 0 /models
ENV PATH=/opt/gramvec/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    NUMBA_CACHE_DIR=/cache \
    GRAMVEC_HOST=0.0.0.0 \
    GRAMVEC_PORT=8000
VOLUME ["/cache", "/tmp"]
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ[\"GRAMVEC_PORT\"]}/readyz')"]
ENTRYPOINT ["gramvec"]
CMD ["serve", "/models/default"]
