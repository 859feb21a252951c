apiVersion: v1
kind: Service
metadata:
  name: {{ include "kfc.name" . }}
  labels: {{- include "kfc.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "kfc.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
