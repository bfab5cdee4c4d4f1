# Replicas that share a state all give the same figures, so each rule starts from their maximum.
groups:
  - name: drumlin
    rules:
      - alert: DrumlinDown
        expr: absent(up{job="drumlin"} == 1)
        for: 5m
        labels: {severity: page}
        annotations:
          summary: No replica of Drumlin answers

      - alert: DrumlinBreakingChange
        expr: max by (environment) (drumlin_plans_waiting{breaking="true"}) > 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "Breaking changes wait in {{ $labels.environment }}: {{ $value }}"

      - alert: DrumlinMigrationFailed
        expr: max by (environment) (drumlin_plans_failed) > 0
        labels: {severity: page}
        annotations:
          summary: "Migrations have failed in {{ $labels.environment }}: {{ $value }}"

      - alert: DrumlinReviewOverdue
        expr: max by (environment) (drumlin_longest_wait_seconds) > 86400
        labels: {severity: warning}
        annotations:
          summary: A plan has waited for over a day in {{ $labels.environment }}

      - alert: DrumlinFeedChurn
        expr: |
          sum by (environment, feed) (max by (environment, feed, account) (drumlin_recent_drift))
            > on (environment) group_left () max by (environment) (drumlin_recent_drift_limit)
        labels: {severity: warning}
        annotations:
          summary: The feed {{ $labels.feed }} changed its schema {{ $value }} times within a day

      - alert: DrumlinAccountChurn
        expr: |
          sum by (environment, account) (
            max by (environment, feed, account) (drumlin_recent_drift{account!=""})
          ) > on (environment) group_left () max by (environment) (drumlin_recent_drift_limit)
        labels: {severity: warning}
        annotations:
          summary: The account {{ $labels.account }} changed its schema {{ $value }} times within a day

      - alert: DrumlinIncompatibleSchema
        expr: max by (environment, feed) (drumlin_recent_errors{kind="compatibility_failures"}) > 0
        labels: {severity: warning}
        annotations:
          summary: A schema of {{ $labels.feed }} broke its compatibility level

      - alert: DrumlinErrorsAfterMigration
        expr: max by (environment, feed) (drumlin_recent_errors{kind=~".+_after_migration"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.feed }} has decode or type errors after a migration"

      - alert: DrumlinDeadLetters
        expr: max by (environment, feed) (drumlin_recent_errors{kind="decode_errors"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "Dead letters of {{ $labels.feed }} within an hour: {{ $value }}"

      - alert: DrumlinFeedFailing
        expr: max by (environment, feed) (drumlin_feed_failing) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An error holds up the feed {{ $labels.feed }}

      - alert: DrumlinFeedLagging
        expr: max by (environment, feed) (drumlin_feed_lag_records) > 100000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The feed {{ $labels.feed }} is {{ $value | humanize }} messages behind

      - alert: DrumlinAlertsUndelivered
        expr: max by (environment) (drumlin_alerts_undelivered) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Drumlin cannot deliver its own alerts in {{ $labels.environment }}
