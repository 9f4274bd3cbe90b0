global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: agent-monitor
    static_configs:
      - targets: [monitor:4318]
    # Each replica of the kafka profile has counters of its own, so each is scraped.
    dns_sd_configs:
      - names: [consumer]
        type: A
        port: 4318
