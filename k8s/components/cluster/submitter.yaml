# KubeRay's default pod for `ray job submit` has no security context.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: any
spec:
  submitterPodTemplate:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: ray-job-submitter
          image: raytaxo
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
