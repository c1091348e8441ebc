# kubectl create secret generic essaylens --from-literal=DATABASE_URL=postgres://...
# Set `image` to your build of the Dockerfile.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: essaylens
spec:
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: essaylens }
  template:
    metadata:
      labels: { app: essaylens }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8080" }
    spec:
      terminationGracePeriodSeconds: 40
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001 }
      containers:
        - name: essaylens
          image: essaylens:0.1.0
          env:
            - { name: ESSAYLENS_DATABASE__CONNECTIONS, value: "8" }
          envFrom:
            - secretRef: { name: essaylens }
          ports:
            - { name: http, containerPort: 8080 }
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { cpu: "2", memory: 4Gi }
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 3
            timeoutSeconds: 4
          lifecycle:
            # Lets the Service stop sending requests before the listener closes.
            preStop:
              exec: { command: [sleep, "5"] }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: uploads, mountPath: /tmp }
      volumes:
        - { name: uploads, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: essaylens
spec:
  selector: { app: essaylens }
  ports:
    - { port: 80, targetPort: http }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: essaylens
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: essaylens }
  minReplicas: 2
  # A replica opens 8 connections and 1 more. In a rollout there are at most 4 replicas, 1 of surge and 4 that still
  # drain: 81 of the 97 that Postgres gives ordinary roles by default. For more replicas, use PgBouncer.
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
