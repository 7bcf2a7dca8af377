# Scrapes one site on this machine. The target is the site's `http` setting.
scrape_configs:
  - job_name: thermogait
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:8470"]
