{{- if .Values.secrets -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "kfc.name" . }}
  labels: {{- include "kfc.labels" . | nindent 4 }}
data:
  {{- range $variable, $value := .Values.secrets }}
  {{ quote $variable }}: {{ b64enc $value | quote }}
  {{- end }}
{{- end }}
