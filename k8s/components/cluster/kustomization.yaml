apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - cluster.yaml
patches:
  - path: submitter.yaml
    target: {kind: RayJob}
replacements:
  - source: {kind: RayCluster, fieldPath: spec}
    targets:
      - select: {kind: RayJob}
        fieldPaths: [spec.rayClusterSpec]
      - select: {kind: RayService}
        fieldPaths: [spec.rayClusterConfig]
