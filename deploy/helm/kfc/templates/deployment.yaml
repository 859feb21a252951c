{{- include "kfc.check" .Values -}}
{{- $name := include "kfc.name" . -}}
{{- $secret := .Values.existingSecret | default $name -}}
{{- $sqlite := eq .Values.database "sqlite" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "kfc.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    type: {{ ternary "Recreate" "RollingUpdate" $sqlite }}
  selector:
    matchLabels: {{- include "kfc.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kfc.labels" . | nindent 8 }}
      annotations:
        # A change restarts the pods. keys.json is left out, since kfc reads it again.
        checksum/config: {{ list .Values.secrets .Values.access.config .Values.access.policy | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause before the signal, then --grace, then a margin.
      terminationGracePeriodSeconds: {{ add 5 .Values.grace 5 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: kfc
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen=0.0.0.0:8750
            - --access=/etc/kfc/access.yaml
            - --grace={{ int .Values.grace }}
            {{- if .Values.enterprise }}
            - --enterprise
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          envFrom:
            - secretRef: {name: {{ quote $secret }}}
          {{- if or .Values.env (not $sqlite) }}
          env:
            {{- if not $sqlite }}
            # Named, so that a Secret without it stops the pod from starting.
            - name: KF_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ quote $secret }}, key: KF_DATABASE_URL}
            {{- end }}
            {{- range $variable, $value := .Values.env }}
            - {name: {{ quote $variable }}, value: {{ quote $value }}}
            {{- end }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8750}
          startupProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
            failureThreshold: 60
          # Not /healthz, which fails while the database is down. A restart would not mend that.
          livenessProbe:
            tcpSocket: {port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # kfc stops listening at the signal, so the Service must first stop sending to it.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            # The whole folder, since a file mounted with subPath is never updated.
            - {name: access, mountPath: /etc/kfc, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if $sqlite }}
            - {name: sqlite, mountPath: /srv/kfc/.kf}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: access
          secret:
            secretName: {{ .Values.access.existingSecret | default (printf "%s-access" $name) | quote }}
            defaultMode: 288 # 0440
        - name: tmp
          emptyDir: {sizeLimit: {{ quote .Values.tmpSize }}}
        {{- if $sqlite }}
        - name: sqlite
          {{- with .Values.sqliteClaim }}
          persistentVolumeClaim: {claimName: {{ quote . }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "kfc.selector" . | nindent 14 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key, $value := pick .Values "affinity" "nodeSelector" "tolerations" }}
      {{- if $value }}
      {{ $key }}: {{- toYaml $value | nindent 8 }}
      {{- end }}
      {{- end }}
