# NEO4J_PASSWORD=... docker compose -f docker/compose.yaml up
name: divgraph

services:
  neo4j:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password of 8 or more characters, with no slash}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
    volumes:
      - data:/data
    healthcheck:
      # Applies the schema, which is safe to repeat, and then asks the plugin to answer.
      test:
        - CMD-SHELL
        - >-
          export NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}"
          && cypher-shell --file /opt/divgraph/lib/python3*/site-packages/divgraph_cypher/schema.cypher
          && cypher-shell "CALL divgraph.version()"
      start_period: 2m
      start_interval: 5s  # Needs Docker Engine 25.
      interval: 10m
      timeout: 1m

volumes:
  data:
