# Make the token with `drumlin token create prometheus --role viewer`.
rule_files:
  - rules.yml

scrape_configs:
  - job_name: drumlin
    authorization:
      credentials_file: drumlin.token
    static_configs:
      - targets: ["127.0.0.1:8642"]
