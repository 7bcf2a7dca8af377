# Scrapes one site on this machine. The target is the site's `http` setting.
global:
  evaluation_interval: 15s
rule_files:
  - rules.yml
scrape_configs:
  - job_name: thermogait
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:8470"]
    # From another machine, use the site's TLS and a token from `thermogait tokens add prometheus`:
    # scheme: https
    # authorization: {credentials_file: /etc/prometheus/thermogait-token}
