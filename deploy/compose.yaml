# All three use the host's network and listen on loopback alone. GigE cameras need that network too.
name: thermogait
services:
  thermogait:
    build: {context: .., dockerfile: deploy/Containerfile}
    network_mode: host
    restart: unless-stopped
    init: true
    stop_grace_period: 15s
    read_only: true
    cap_drop: [ALL]
    tmpfs: [/tmp]
    volumes: ["site:/site", "cache:/home/thermogait"]
    # For USB cameras, whose numbers change at a replug:
    # device_cgroup_rules: ["c 81:* rw"]
    # and add /dev:/dev to the volumes.
  prometheus:
    image: prom/prometheus:v3.5.0
    network_mode: host
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./rules.yml:/etc/prometheus/rules.yml:ro
      - prometheus:/prometheus
  grafana:
    image: grafana/grafana:12.1.0
    network_mode: host
    restart: unless-stopped
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Set GRAFANA_PASSWORD}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    configs:
      - {source: sources, target: /etc/grafana/provisioning/datasources/thermogait.yml}
      - {source: dashboards, target: /etc/grafana/provisioning/dashboards/thermogait.yml}
    volumes:
      - ./dashboard.json:/etc/grafana/dashboards/thermogait.json:ro
      - grafana:/var/lib/grafana
configs:
  sources:
    content: |
      apiVersion: 1
      datasources: [{name: Prometheus, type: prometheus, url: "http://127.0.0.1:9090", isDefault: true}]
  dashboards:
    content: |
      apiVersion: 1
      providers: [{name: thermogait, options: {path: /etc/grafana/dashboards}}]
volumes: {site: {}, cache: {}, prometheus: {}, grafana: {}}
