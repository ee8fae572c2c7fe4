# Prometheus alert rules for CacheGuard. docs/operations.md says what to do about each.
groups:
  - name: cacheguard
    rules:
      - alert: CacheGuardBackendAway
        expr: cacheguard_backend_up == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot reach its {{ $labels.backend }}"
          description: Calls go on without it. Without the store, every read goes to the origin, within the origin limit.

      - alert: CacheGuardSheddingLoads
        expr: sum by (job, cache) (rate(cacheguard_loads_shed_total[2m])) > 0
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "Cache {{ $labels.cache }} refuses loads to protect its origin"
          description: More loads arrive than the origin limit lets through.

      - alert: CacheGuardLoadsFailing
        expr: >-
          sum by (job, cache) (rate(cacheguard_loads_total{result="failure"}[5m]))
          / sum by (job, cache) (rate(cacheguard_loads_total[5m])) > 0.05
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of the loads of cache {{ $labels.cache }} fail"
          description: The loader throws. Cached keys are still served.

      - alert: CacheGuardAuditMismatch
        expr: sum by (job, cache) (increase(cacheguard_audit_mismatches_total[30m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "Cache {{ $labels.cache }} served values that differ from the origin"
          description: Something writes to the origin without invalidating.

      - alert: CacheGuardLoadsSlow
        expr: >-
          histogram_quantile(0.99, sum by (job, cache, le) (rate(cacheguard_load_time_seconds_bucket[5m]))) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "One load in a hundred of cache {{ $labels.cache }} takes {{ $value | humanizeDuration }} or more"
          description: Slow loads hold their places in the origin limit, and others are shed next.

      - alert: CacheGuardHitRatioLow
        expr: >-
          sum by (job, cache) (rate(cache_gets_total{cache_manager="cacheGuard", result="hit"}[10m]))
          / (sum by (job, cache) (rate(cache_gets_total{cache_manager="cacheGuard"}[10m])) > 10) < 0.5
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "Only {{ $value | humanizePercentage }} of the reads of cache {{ $labels.cache }} are hits"
          description: The TTL may be too short, Redis too small, or the keys absent.

      - alert: CacheGuardValuesRefused
        expr: sum by (job, cache) (increase(cacheguard_values_refused_total[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "Cache {{ $labels.cache }} cannot store some of its values"
          description: They are loaded on every read. The log has the reason.

      - alert: CacheGuardAcknowledgementsMissed
        expr: sum by (job) (increase(cacheguard_acknowledgements_missed_total[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Writers of {{ $labels.job }} keep waiting for a node that does not acknowledge"
          description: The writers' logs name the node. It may pause, or lose its connection to Redis.

      - alert: CacheGuardOutboxBacklog
        expr: max by (job) (min_over_time(cacheguard_outbox_backlog[5m])) > 100
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "The outbox of {{ $labels.job }} holds {{ $value }} invalidations or more"
          description: No node delivers them to Redis, or not fast enough.

      - alert: CacheGuardBypassLeftOn
        expr: max by (job, cache) (cacheguard_bypass) == 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "Cache {{ $labels.cache }} has been bypassed for an hour"
          description: All its reads go to the origin.
