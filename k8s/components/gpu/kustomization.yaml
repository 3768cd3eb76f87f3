apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - name: raytaxo
    newName: raytaxo  # your registry's name for it
    newTag: 0.1.0-gpu
patches:
  - target: {kind: RayJob}
    patch: |
      - op: add
        path: /spec/rayClusterSpec/workerGroupSpecs/0/template/spec/containers/0/resources/limits/nvidia.com~1gpu
        value: 1
      - op: add
        path: /spec/rayClusterSpec/workerGroupSpecs/0/template/spec/tolerations
        value: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  - target: {kind: RayService}
    patch: |
      - op: add
        path: /spec/rayClusterConfig/workerGroupSpecs/0/template/spec/containers/0/resources/limits/nvidia.com~1gpu
        value: 1
      - op: add
        path: /spec/rayClusterConfig/workerGroupSpecs/0/template/spec/tolerations
        value: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
