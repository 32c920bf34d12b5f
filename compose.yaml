# One OpenSearch node for Stillroom's full text, reachable from this machine only. After `docker compose up -d`,
# set `opensearch: { url: "http://127.0.0.1:9202" }` in ~/.config/stillroom/config.yaml.
services:
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    ports:
      - 127.0.0.1:9202:9200
    volumes:
      - opensearch:/usr/share/opensearch/data

volumes:
  opensearch:
