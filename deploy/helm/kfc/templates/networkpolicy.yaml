{{- $policy := .Values.networkPolicy -}}
{{- if $policy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "kfc.name" . }}
  labels: {{- include "kfc.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "kfc.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with no peers would allow every peer, so it is left out. */}}
  {{- with $policy.from }}
  ingress:
    - from: {{- toYaml . | nindent 8 }}
      ports:
        - {protocol: TCP, port: 8750}
  {{- end }}
  {{- if or $policy.dns $policy.egress }}
  egress:
    {{- with $policy.dns }}
    - to: {{- toYaml . | nindent 8 }}
      ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
    {{- end }}
    {{- with $policy.egress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- end }}
