FROM mambaorg/micromamba:2 AS build
USER root
WORKDIR /source
COPY . .
RUN ./dev install /opt/drumlin

FROM debian:13-slim
# git is for `propose` and `deploy`.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git tzdata \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home --home-dir /project drumlin
COPY --from=build /opt/drumlin /usr/local
USER 10001
WORKDIR /project
EXPOSE 8642
ENTRYPOINT ["drumlin"]
CMD ["serve", "--listen", "0.0.0.0:8642"]
