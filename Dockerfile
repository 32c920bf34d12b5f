# This file has not been built: it was written on a machine with no Docker engine. docs/guides/several-machines.md shows its use.
FROM node:22-bookworm AS build
WORKDIR /app
COPY . .
# `npm ci` also compiles Stillroom.
RUN npm ci \
  && npm prune --omit=dev --ignore-scripts \
  && rm -rf dist/bench

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
# Notes, settings, the journal, the indexes and the model all lie below HOME. A new volume starts with these settings.
ENV HOME=/data
RUN ln -s /app/dist/services/cli/main.js /usr/local/bin/stillroom \
  && mkdir -p /data/.config/stillroom \
  && printf 'server:\n  host: 0.0.0.0\n' > /data/.config/stillroom/config.yaml \
  && chown -R node:node /data
USER node
VOLUME /data
EXPOSE 8181 8490 8491 8492
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8492/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["stillroom"]
CMD ["serve"]
