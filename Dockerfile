FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/proto proto
COPY --from=build /app/dist dist
RUN ln -s /app/dist/app/cli/bin.js /usr/local/bin/spanwheel && install -d -o node -g node -m 700 /data
USER node
# Off loopback, every request needs a key.
ENV SPANWHEEL_HOST=0.0.0.0 SPANWHEEL_DATA=/data
VOLUME /data
EXPOSE 4317 4318
HEALTHCHECK --interval=10s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.SPANWHEEL_PORT ?? 4318}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["spanwheel"]
CMD ["serve"]
