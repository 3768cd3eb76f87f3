apiVersion: ray.io/v1
kind: RayService
metadata:
  name: raytaxo
spec:
  serveConfigV2: |
    http_options:
      host: 0.0.0.0
      port: 8000
    applications:
      - name: raytaxo
        import_path: raytaxo.serving.app:build
        # At their maxima, these fit the cluster's eight workers.
        deployments:
          - name: Api
            num_replicas: 2
            ray_actor_options: {num_cpus: 0.5}
          - name: Converter
            ray_actor_options: {num_cpus: 0.5}
          - name: LargeConverter
            ray_actor_options: {num_cpus: 1}
          - name: Builder
            ray_actor_options: {num_cpus: 1, num_gpus: 0.5}
            autoscaling_config: {min_replicas: 2, max_replicas: 6, target_ongoing_requests: 6}
          - name: MediumBuilder
            ray_actor_options: {num_cpus: 1, num_gpus: 0.5}
            autoscaling_config: {min_replicas: 1, max_replicas: 4, target_ongoing_requests: 2}
          - name: LargeBuilder
            ray_actor_options: {num_cpus: 2, num_gpus: 0.5}
            autoscaling_config:
              {min_replicas: 1, max_replicas: 4, target_ongoing_requests: 1, upscale_delay_s: 0}
          - name: Miner
            ray_actor_options: {num_cpus: 1}
            autoscaling_config: {min_replicas: 1, max_replicas: 2, target_ongoing_requests: 3}
          - name: LargeMiner
            ray_actor_options: {num_cpus: 1}
            autoscaling_config:
              {min_replicas: 0, max_replicas: 4, target_ongoing_requests: 2, upscale_delay_s: 0}
          - name: Classifier
            ray_actor_options: {num_cpus: 1, num_gpus: 0.5}
          - name: LargeClassifier
            ray_actor_options: {num_cpus: 2, num_gpus: 0.5}
