# This stage has git, from which the build takes the version.
FROM python:3.11-bookworm AS build
RUN pip install --no-cache-dir --target /opt/uv uv==0.14.0
WORKDIR /src
COPY . .
# The server's user cannot write bytecode, and would compile every library at each start.
ENV UV_PROJECT_ENVIRONMENT=/opt/laneway UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-editable --python python

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/laneway laneway
COPY --from=build /opt/laneway /opt/laneway
USER 10001:10001
# With no LANEWAY_DATABASE_URL, the private PostgreSQL is kept here.
VOLUME /var/lib/laneway
# A laneway.toml that is mounted here is read.
WORKDIR /etc/laneway
ENV PATH=/opt/laneway/bin:$PATH LANEWAY_HOST=0.0.0.0 LANEWAY_PORT=8420
EXPOSE 8420
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m CMD ["python", "-c", \
    "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ[\"LANEWAY_PORT\"]}/readyz')"]
ENTRYPOINT ["laneway"]
CMD ["serve"]
