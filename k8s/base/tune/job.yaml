apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: raytaxo-tune
spec:
  entrypoint: >-
    python -m raytaxo.tune tune_configs/learning_rates.yaml
    actors.count=1 actors.cpus=2 checkpoints.storage=s3://YOUR_BUCKET/raytaxo
  backoffLimit: 2  # a new attempt goes on from the trials' checkpoints
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  rayClusterSpec: {}  # from components/cluster
