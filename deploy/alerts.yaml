# Prometheus rules. They expect the workers to be scraped as job="umpire".
groups:
  - name: umpire
    rules:
      - alert: UmpireDown
        expr: absent(up{job="umpire"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker is running. Events are kept, but none gets a verdict.
      - alert: UmpireCannotReachNats
        expr: umpire_nats_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: JetStream does not answer this worker. Run `umpire doctor`.
      - alert: UmpireBacklogIsOld
        expr: max by (lane) (umpire_backlog_age_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A message has waited over ten minutes in the {{ $labels.lane }} lane.
      - alert: UmpireQueueErrors
        expr: sum(increase(umpire_queue_errors_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: NATS keeps refusing the workers. A stream may be full; see the logs.
      - alert: UmpireCannotJudge
        expr: >-
          sum by (cause) (increase(umpire_outcomes_total{
            cause=~"model_unavailable|budget_exhausted|repository_unavailable|worker_failed"
          }[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Merge requests are escalating as {{ $labels.cause }}.
      - alert: UmpireCandidatesFailTests
        expr: >-
          sum(increase(umpire_outcomes_total{cause="tests_failed"}[6h])) > 2
          and sum(increase(umpire_outcomes_total{cause="tests_failed"}[6h]))
            > 0.2 * sum(increase(umpire_outcomes_total{outcome="candidate"}[6h]))
        labels: {severity: warning}
        annotations:
          summary: More than a fifth of the candidates fail their tests.
      - alert: UmpireRejectsMessages
        expr: sum by (cause) (increase(umpire_rejected_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Messages are rejected as {{ $labels.cause }}. See `umpire watch --all`.
