# promtool test rules rules_test.yml
rule_files:
  - rules.yml
evaluation_interval: 1m

tests:
  - name: one replica is enough
    interval: 1m
    input_series:
      - series: up{job="drumlin", instance="a"}
        values: 1 0x30
      - series: up{job="drumlin", instance="b"}
        values: 1x9 0x20
    alert_rule_test:
      - {alertname: DrumlinDown, eval_time: 9m}
      - {alertname: DrumlinDown, eval_time: 12m}
      - alertname: DrumlinDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "No replica of Drumlin answers"}

  - name: two replicas page once, until the plan is decided
    interval: 1m
    input_series:
      - series: drumlin_plans_waiting{environment="prod", breaking="true", instance="a"}
        values: 0 2 2 2 0
      - series: drumlin_plans_waiting{environment="prod", breaking="true", instance="b"}
        values: 0 2 2 2 0
      - series: drumlin_plans_waiting{environment="prod", breaking="false", instance="a"}
        values: 5x4
      - series: drumlin_plans_failed{environment="prod"}
        values: 0 1 0
      - series: drumlin_longest_wait_seconds{environment="prod"}
        values: 86400 86460
    alert_rule_test:
      - alertname: DrumlinBreakingChange
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page, environment: prod}
            exp_annotations: {summary: "Breaking changes wait in prod: 2"}
      - {alertname: DrumlinBreakingChange, eval_time: 4m}
      - alertname: DrumlinMigrationFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: page, environment: prod}
            exp_annotations: {summary: "Migrations have failed in prod: 1"}
      - {alertname: DrumlinMigrationFailed, eval_time: 2m}
      - {alertname: DrumlinReviewOverdue, eval_time: 0m}
      - alertname: DrumlinReviewOverdue
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, environment: prod}
            exp_annotations: {summary: "A plan has waited for over a day in prod"}

  - name: churn adds up accounts and feeds, but not replicas
    interval: 1m
    input_series:
      - series: drumlin_recent_drift{environment="prod", feed="leads", account="acme", instance="a"}
        values: 6 6 6
      - series: drumlin_recent_drift{environment="prod", feed="leads", account="acme", instance="b"}
        values: 6 6 6
      - series: drumlin_recent_drift{environment="prod", feed="leads", instance="a"}
        values: 4 5 4
      - series: drumlin_recent_drift{environment="prod", feed="deals", account="acme", instance="a"}
        values: 4 4 5
      - series: drumlin_recent_drift_limit{environment="prod", instance="a"}
        values: 10x2
      - series: drumlin_recent_drift_limit{environment="prod", instance="b"}
        values: 10x2
    alert_rule_test:
      - {alertname: DrumlinFeedChurn, eval_time: 0m}
      - alertname: DrumlinFeedChurn
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, environment: prod, feed: leads}
            exp_annotations: {summary: "The feed leads changed its schema 11 times within a day"}
      - {alertname: DrumlinAccountChurn, eval_time: 1m}
      - alertname: DrumlinAccountChurn
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, environment: prod, account: acme}
            exp_annotations: {summary: "The account acme changed its schema 11 times within a day"}

  - name: each kind of error has its own alert, from its first sample
    interval: 1m
    input_series:
      - series: drumlin_recent_errors{environment="prod", feed="a", kind="compatibility_failures"}
        values: 3
      - series: drumlin_recent_errors{environment="prod", feed="b", kind="decode_errors"}
        values: 3
      - series: drumlin_recent_errors{environment="prod", feed="c", kind="type_errors_after_migration"}
        values: 3
      - series: drumlin_recent_errors{environment="prod", feed="d", kind="type_errors"}
        values: 3
    alert_rule_test:
      - alertname: DrumlinIncompatibleSchema
        eval_time: 0m
        exp_alerts:
          - exp_labels: {severity: warning, environment: prod, feed: a}
            exp_annotations: {summary: "A schema of a broke its compatibility level"}
      - alertname: DrumlinDeadLetters
        eval_time: 0m
        exp_alerts:
          - exp_labels: {severity: warning, environment: prod, feed: b}
            exp_annotations: {summary: "Dead letters of b within an hour: 3"}
      - alertname: DrumlinErrorsAfterMigration
        eval_time: 0m
        exp_alerts:
          - exp_labels: {severity: warning, environment: prod, feed: c}
            exp_annotations: {summary: "c has decode or type errors after a migration"}

  - name: a short hitch is no alert
    interval: 1m
    input_series:
      - series: drumlin_feed_failing{environment="prod", feed="leads"}
        values: 1x20
      - series: drumlin_feed_lag_records{environment="prod", feed="leads"}
        values: 250000x20
      - series: drumlin_alerts_undelivered{environment="prod"}
        values: 1x20
    alert_rule_test:
      - {alertname: DrumlinFeedFailing, eval_time: 4m}
      - alertname: DrumlinFeedFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, environment: prod, feed: leads}
            exp_annotations: {summary: "An error holds up the feed leads"}
      - {alertname: DrumlinFeedLagging, eval_time: 14m}
      - alertname: DrumlinFeedLagging
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, environment: prod, feed: leads}
            exp_annotations: {summary: "The feed leads is 250k messages behind"}
      - {alertname: DrumlinAlertsUndelivered, eval_time: 14m}
      - alertname: DrumlinAlertsUndelivered
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, environment: prod}
            exp_annotations: {summary: "Drumlin cannot deliver its own alerts in prod"}
