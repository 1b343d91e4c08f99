{{- $monitor := .Values.monitoring.serviceMonitor }}
{{- if $monitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "nearword.metadata" (dict "root" . "labels" $monitor.labels) }}
spec:
  selector:
    matchLabels: {{- include "nearword.selector" . | nindent 6 }}
  endpoints:
    - {port: http, path: /metrics, interval: {{ quote $monitor.interval }}}
{{- end }}
