{{- if .Values.access.config -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "kfc.name" . }}-access
  labels: {{- include "kfc.labels" . | nindent 4 }}
data:
  access.yaml: {{ b64enc .Values.access.config | quote }}
  {{- with .Values.access.keys }}
  keys.json: {{ b64enc . | quote }}
  {{- end }}
  {{- with .Values.access.policy }}
  policy.json: {{ b64enc . | quote }}
  {{- end }}
{{- end }}
