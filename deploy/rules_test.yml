# promtool test rules deploy/rules_test.yml. Each rule is quiet at first, and then fires.
rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'thermogait_ready', values: 1x5 0x9}
    alert_rule_test:
      - {alertname: ThermogaitDown, eval_time: 7m}
      - alertname: ThermogaitDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "The service is down, or a process of it is missing."
  - interval: 1m
    input_series:
      - {series: 'thermogait_camera_up{camera="gate"}', values: 1 0 1x3 0x9}
    alert_rule_test:
      - {alertname: ThermogaitCameraDown, eval_time: 2m}
      - alertname: ThermogaitCameraDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, camera: gate}
            exp_annotations:
              summary: "Camera gate sends no frames."
  - interval: 1m
    input_series:
      - {series: 'thermogait_camera_tampered_total{camera="gate"}', values: 0x5 1x5}
    alert_rule_test:
      - {alertname: ThermogaitCameraTampered, eval_time: 5m}
      - alertname: ThermogaitCameraTampered
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, camera: gate}
            exp_annotations:
              summary: "Camera gate was moved or covered."
  - interval: 1m
    input_series:
      - {series: 'thermogait_frames_captured_total{camera="gate"}', values: 0+1800x60}
      - {series: 'thermogait_frames_dropped_total{camera="gate",reason="late"}', values: 0+9x30 300+90x29}
    alert_rule_test:
      - {alertname: ThermogaitFramesDropped, eval_time: 30m}
      - alertname: ThermogaitFramesDropped
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning, camera: gate}
            exp_annotations:
              summary: "Camera gate loses over 1% of its frames."
  - interval: 1m
    input_series:
      - {series: 'thermogait_decision_latency_seconds_bucket{le="1.0"}', values: 0+10x30 300x40}
      - {series: 'thermogait_decision_latency_seconds_bucket{le="2.5"}', values: 0+10x70}
      - {series: 'thermogait_decision_latency_seconds_bucket{le="+Inf"}', values: 0+10x70}
    alert_rule_test:
      - {alertname: ThermogaitSlowDecisions, eval_time: 30m}
      - alertname: ThermogaitSlowDecisions
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Decisions take over a second."
  - interval: 1h
    input_series:
      - {series: 'thermogait_decisions_total{camera="gate",decision="match"}', values: 0+8x200 1601+1x40}
      - {series: 'thermogait_decisions_total{camera="gate",decision="insufficient"}', values: 0+2x200 409+9x40}
    alert_rule_test:
      - {alertname: ThermogaitFewerNamed, eval_time: 200h}
      - alertname: ThermogaitFewerNamed
        eval_time: 230h
        exp_alerts:
          - exp_labels: {severity: warning, camera: gate}
            exp_annotations:
              summary: "Camera gate names under half its usual share. Has it moved, or have clothes changed?"
  - interval: 1m
    input_series:
      - {series: 'thermogait_sink_backlog{sink="mqtt"}', values: 1x30}
      - {series: 'thermogait_sink_failures_total{sink="mqtt"}', values: 0x10 6+6x20}
    alert_rule_test:
      - {alertname: ThermogaitSinkBehind, eval_time: 10m}
      - alertname: ThermogaitSinkBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, sink: mqtt}
            exp_annotations:
              summary: "Events are waiting for mqtt."
  - interval: 1m
    input_series:
      - {series: 'thermogait_store_errors_total', values: 0x10 6+6x20}
    alert_rule_test:
      - {alertname: ThermogaitStoreFailing, eval_time: 10m}
      - alertname: ThermogaitStoreFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "The database cannot be written, or its disk is nearly full."
  - interval: 1m
    input_series:
      - {series: 'thermogait_enrolments_expiring', values: 0x5 2x5}
    alert_rule_test:
      - {alertname: ThermogaitEnrolmentsExpiring, eval_time: 5m}
      - alertname: ThermogaitEnrolmentsExpiring
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: "Enrolments end within two weeks."
