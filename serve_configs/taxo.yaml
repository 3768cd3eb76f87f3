# One machine, on loopback. docs/serving.md explains every setting.
http_options:
  host: 127.0.0.1
  port: 8000

applications:
  - name: raytaxo
    import_path: raytaxo.serving.app:build
    args: {}  # for example {en_model: "models:/NAME/3"}, to serve one version and follow no champion
    logging_config:
      enable_access_log: false
    deployments:
      # A replica computes on one thread: raise max_replicas to the number of cores.
      - name: Builder
        autoscaling_config:
          min_replicas: 1
          max_replicas: 2
          target_ongoing_requests: 6
          look_back_period_s: 15
          upscale_delay_s: 10
      - name: MediumBuilder
        autoscaling_config:
          min_replicas: 1
          max_replicas: 2
          target_ongoing_requests: 2
      - name: Miner
        autoscaling_config:
          min_replicas: 1
          max_replicas: 2
          target_ongoing_requests: 3
