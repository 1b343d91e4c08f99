{{- if .Values.monitoring.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "nearword.metadata" (dict "root" . "suffix" "-dashboard" "labels" .Values.monitoring.dashboard.labels) }}
data:
  nearword.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
