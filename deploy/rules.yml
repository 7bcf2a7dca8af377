groups:
  - name: thermogait
    rules:
      - alert: ThermogaitDown
        expr: up{job="thermogait"} == 0 or thermogait_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The service is down, or a process of it is missing."
      - alert: ThermogaitCameraDown
        expr: thermogait_camera_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Camera {{ $labels.camera }} sends no frames."
      - alert: ThermogaitCameraTampered
        expr: increase(thermogait_camera_tampered_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Camera {{ $labels.camera }} was moved or covered."
      - alert: ThermogaitFramesDropped
        expr: |-
          sum by (instance, camera) (rate(thermogait_frames_dropped_total[5m]))
            / sum by (instance, camera) (rate(thermogait_frames_captured_total[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} loses over 1% of its frames."
      - alert: ThermogaitSlowDecisions
        expr: histogram_quantile(0.99, rate(thermogait_decision_latency_seconds_bucket[15m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Decisions take over a second."
      - alert: ThermogaitFewerNamed
        expr: |-
          sum by (instance, camera) (increase(thermogait_decisions_total{decision="match"}[1d]))
            / sum by (instance, camera) (increase(thermogait_decisions_total[1d]))
          < 0.5 * sum by (instance, camera) (increase(thermogait_decisions_total{decision="match"}[7d] offset 1d))
            / sum by (instance, camera) (increase(thermogait_decisions_total[7d] offset 1d))
          and sum by (instance, camera) (increase(thermogait_decisions_total[1d])) > 30
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} names under half its usual share. Has it moved, or have clothes changed?"
      - alert: ThermogaitSinkBehind
        expr: thermogait_sink_backlog > 0 and increase(thermogait_sink_failures_total[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Events are waiting for {{ $labels.sink }}."
      - alert: ThermogaitStoreFailing
        expr: increase(thermogait_store_errors_total[5m]) > 0 or thermogait_disk_free_bytes < 2^30
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The database cannot be written, or its disk is nearly full."
      - alert: ThermogaitEnrolmentsExpiring
        expr: thermogait_enrolments_expiring > 0
        labels: {severity: info}
        annotations:
          summary: "Enrolments end within two weeks."
