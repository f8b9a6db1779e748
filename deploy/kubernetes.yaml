# Two workers on an existing NATS cluster. Set the image, the address and your repositories, then:
#   kubectl create secret generic umpire --from-literal=NATS_USER=worker --from-literal=NATS_PASSWORD=…
#   kubectl apply -f deploy/kubernetes.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: umpire
data:
  umpire.toml: |
    state_dir = "/var/lib/umpire"

    [nats]
    url = "nats://nats:4222"
    inbox_prefix = "_INBOX_worker"

    [console]
    listen = "0.0.0.0:7477"

    [repos.shop]
    url = "https://git.example.com/shop.git"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: umpire
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: umpire}
  template:
    metadata:
      labels: {app.kubernetes.io/name: umpire}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7477"
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service below would set UMPIRE_PORT and more, which read as settings.
      enableServiceLinks: false
      # Above worker.drain_timeout.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: umpire:0.1.0
          args: [serve, --config, /etc/umpire/umpire.toml]
          envFrom:
            - secretRef: {name: umpire}
          ports:
            - {name: http, containerPort: 7477}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/umpire, readOnly: true}
            - {name: mirrors, mountPath: /var/lib/umpire}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: umpire}
        - name: mirrors
          emptyDir: {sizeLimit: 10Gi}
        - name: scratch
          emptyDir: {sizeLimit: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: umpire
  labels: {app.kubernetes.io/name: umpire}
spec:
  selector: {app.kubernetes.io/name: umpire}
  ports:
    - {name: http, port: 7477, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: umpire
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: umpire}
