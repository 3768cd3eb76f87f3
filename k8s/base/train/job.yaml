apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: raytaxo-train
spec:
  entrypoint: >-
    python -m raytaxo.train
    actors.count=4 actors.cpus=2 checkpoints.storage=s3://YOUR_BUCKET/raytaxo
  backoffLimit: 2  # a new attempt goes on from the last checkpoint
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  rayClusterSpec: {}  # from components/cluster
