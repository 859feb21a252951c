{{- define "kfc.name" -}}
{{- ternary .Release.Name (printf "%s-kfc" .Release.Name) (contains "kfc" .Release.Name) -}}
{{- end }}

{{- define "kfc.selector" -}}
app.kubernetes.io/name: kfc
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "kfc.labels" -}}
{{ include "kfc.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Refuses values that would lose data, be ignored, or keep kfc from starting. */}}
{{- define "kfc.check" -}}
{{- if eq .database "sqlite" }}
  {{- if gt (int .replicas) 1 }}
    {{- fail "several replicas need PostgreSQL: set database=postgres, or replicas=1" }}
  {{- end }}
  {{- if or .secrets.KF_DATABASE_URL .env.KF_DATABASE_URL }}
    {{- fail "KF_DATABASE_URL needs database=postgres" }}
  {{- end }}
{{- else if not (or .secrets.KF_DATABASE_URL .existingSecret) }}
  {{- fail "no database: set secrets.KF_DATABASE_URL or existingSecret, or else database=sqlite and replicas=1" }}
{{- else if .sqliteClaim }}
  {{- fail "sqliteClaim needs database=sqlite" }}
{{- end }}
{{- if eq (empty .secrets) (empty .existingSecret) }}
  {{- fail "set either secrets or existingSecret" }}
{{- end }}
{{- if not (or .access.config .access.existingSecret) }}
  {{- fail "no access file: set access.config or access.existingSecret" }}
{{- end }}
{{- if and .access.existingSecret (or .access.config .access.keys .access.policy) }}
  {{- fail "set either the access files or access.existingSecret" }}
{{- end }}
{{- if or .secrets.KF_SERVE_TOKEN .env.KF_SERVE_TOKEN }}
  {{- fail "KF_SERVE_TOKEN cannot be used with an access file" }}
{{- end }}
{{- if not .image.repository }}
  {{- fail "set image.repository" }}
{{- end }}
{{- end }}
