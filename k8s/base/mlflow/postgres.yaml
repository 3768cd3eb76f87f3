apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mlflow-postgres
spec:
  serviceName: mlflow-postgres
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: mlflow-postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: mlflow-postgres}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999  # the image's postgres user
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: postgres
          image: postgres:17-bookworm
          env:
            - {name: POSTGRES_USER, value: mlflow}
            - {name: POSTGRES_DB, value: mlflow}
            # A subfolder, since PostgreSQL must own its folder and cannot own the mount.
            - {name: PGDATA, value: /var/lib/postgresql/data/mlflow}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: mlflow-postgres, key: password}
          ports:
            - {name: postgres, containerPort: 5432}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=mlflow]
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: postgres}
            initialDelaySeconds: 60
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: mlflow-postgres
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: mlflow-postgres}
  ports:
    - {name: postgres, port: 5432}
