# docker build --build-arg SOURCE_COMMIT="$(git rev-parse HEAD)" --tag toolcast .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
# The commit that /version reports, since .git is not copied.
ARG SOURCE_COMMIT
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    archive=$(scripts/package) \
    && mkdir /opt/toolcast \
    && tar --extract --file "$archive" --strip-components 1 --directory /opt/toolcast

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates chromium-headless-shell curl ffmpeg fontconfig \
        fonts-dejavu-core fonts-liberation fonts-noto-color-emoji fonts-wqy-microhei tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home toolcast \
    && install --directory --owner toolcast --group toolcast --mode 700 /data
COPY --from=build /opt/toolcast /opt/toolcast
ENV PATH=/opt/toolcast/bin:$PATH \
    IRONFANG_DATA_DIR=/data \
    IRONFANG_LISTEN=0.0.0.0:8080 \
    IRONFANG_RIG_HTTP_LISTEN=0.0.0.0:8081 \
    IRONFANG_RIG_SMTP_LISTEN=0.0.0.0:2525 \
    TOOLCAST_DATA_DIR=/data \
    TOOLCAST_LISTEN=0.0.0.0:8080
USER 10001:10001
WORKDIR /home/toolcast
VOLUME /data
EXPOSE 8080 8081 2525
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
# Something must reap the processes that Chromium leaves.
ENTRYPOINT ["tini", "--"]
CMD ["ironfang", "serve"]
