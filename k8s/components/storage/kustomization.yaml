# Checkpoints must outlive a job's cluster, so they go to a bucket. This Secret opens it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: RayJob}
    patch: |
      - op: add
        path: /spec/rayClusterSpec/headGroupSpec/template/spec/containers/0/envFrom
        value: &storage
          - secretRef: {name: raytaxo-storage}
      - op: add
        path: /spec/rayClusterSpec/workerGroupSpecs/0/template/spec/containers/0/envFrom
        value: *storage
