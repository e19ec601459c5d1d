# The team server. See docs/server.md.
FROM python:3.11-slim

COPY pyproject.toml README.md LICENSE /build/
COPY src /build/src
RUN pip install --no-cache-dir "/build[postgres]" && rm -r /build
RUN useradd --system --uid 10001 --home-dir /data waypost && install -d -o waypost -m 700 /data

# There is no terminal, and only the operator can run commands here.
ENV WAYPOST_CALLER=person XDG_STATE_HOME=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 7420
ENTRYPOINT ["waypost", "server", "--host", "0.0.0.0"]
