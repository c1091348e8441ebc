FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY config config
COPY migrations migrations
COPY crates crates
COPY samples samples
COPY src src
RUN cargo build --release --locked
RUN ESSAYLENS_ENCODER_DIR=/encoder target/release/essaylens encoder install

FROM debian:bookworm-slim
RUN useradd --uid 10001 --create-home essaylens
COPY --from=build /source/target/release/essaylens /usr/local/bin/essaylens
# For sslrootcert=system, and for webhooks.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /encoder /usr/share/essaylens/encoder
ENV ESSAYLENS_ENCODER_DIR=/usr/share/essaylens/encoder
COPY LICENSE NOTICE.md /usr/share/doc/essaylens/
USER 10001
WORKDIR /home/essaylens
# The image holds no Postgres: give it a DATABASE_URL.
ENV ESSAYLENS_LISTEN=0.0.0.0:8080 ESSAYLENS_DATABASE__DOWNLOAD=false
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=6s --start-period=30s CMD ["essaylens", "health"]
ENTRYPOINT ["essaylens"]
CMD ["serve"]
