# Required: image.repository, `secrets` or `existingSecret`, and access.config or access.existingSecret.

image:
  repository: "" # such as ghcr.io/OWNER/REPOSITORY
  tag: "" # the chart's appVersion by default
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

replicas: 2

# `postgres` needs KF_DATABASE_URL among the secrets. `sqlite` allows one replica.
database: postgres
# The PersistentVolumeClaim for `sqlite`. Without one, the data ends with the pod.
sqliteClaim: ""

# Secret variables: KF_DATABASE_URL, each tenant's key, and perhaps KF_REDIS_URL and KF_API_KEY.
secrets: {}
# Or the name of a Secret that holds them.
existingSecret: ""
# Other variables, such as KF_BASE_URL and KF_MODEL.
env: {}

# The text of each file in /etc/kfc; give it with --set-file.
access:
  config: "" # access.yaml
  keys: "" # keys.json
  policy: "" # policy.json
  # Or the name of a Secret that holds the files.
  existingSecret: ""

enterprise: false
# How many seconds a pod that is told to stop has for the work under way.
grace: 300
# More arguments for `kfc serve`.
extraArgs: []

service:
  type: ClusterIP
  port: 8750

# All traffic is denied but what is listed here.
networkPolicy:
  enabled: true
  # The peers that may call kfc, such as the ingress controller and Prometheus.
  from: []
  # The peers that answer DNS queries.
  dns:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
      podSelector: {matchLabels: {k8s-app: kube-dns}}
  # Egress rules for PostgreSQL, Redis, the model endpoint and the OIDC issuer.
  egress: []

# Each request to /verify or /run may use 2 GiB.
resources:
  requests: {cpu: 250m, memory: 1Gi}
  limits: {memory: 4Gi}
tmpSize: 1Gi

# For example, the file that PGSSLROOTCERT names.
extraVolumes: []
extraVolumeMounts: []

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
