{{/* Short enough for the CronJob's name, which may have 52 characters. A Service's starts with a letter. */}}
{{- define "nearword.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- if not (regexMatch "^[a-z]" $name) -}}
{{- $name = printf "nearword-%s" $name -}}
{{- else if not (contains "nearword" $name) -}}
{{- $name = printf "%s-nearword" $name -}}
{{- end -}}
{{- if gt (len $name) 44 -}}
{{- $name = printf "%s-%s" (trunc 37 $name) (sha256sum $name | trunc 6) -}}
{{- end -}}
{{- .Values.fullnameOverride | default $name -}}
{{- end }}

{{- define "nearword.secretName" -}}
{{ .Values.auth.existingSecret | default (include "nearword.name" .) }}
{{- end }}

{{- define "nearword.accountName" -}}
{{ .Values.serviceAccount.name | default (include "nearword.name" .) }}
{{- end }}

{{/* Only servers have all three, so that the Service never sends a request to the job or to the test. */}}
{{- define "nearword.selector" -}}
app.kubernetes.io/name: nearword
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: server
{{- end }}

{{/* Takes `root` and, optionally, `component` and more `labels`. */}}
{{- define "nearword.labels" -}}
{{- $labels := include "nearword.selector" .root | fromYaml -}}
{{- $_ := set $labels "app.kubernetes.io/component" (.component | default "server") -}}
{{- $_ = set $labels "app.kubernetes.io/version" .root.Chart.AppVersion -}}
{{- $_ = set $labels "app.kubernetes.io/managed-by" .root.Release.Service -}}
{{- merge $labels (.labels | default dict) | toYaml -}}
{{- end }}

{{/* Takes what `nearword.labels` does and, optionally, a `suffix` for the name and `annotations`. */}}
{{- define "nearword.metadata" -}}
metadata:
  name: {{ print (include "nearword.name" .root) (.suffix | default "") | quote }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels: {{- include "nearword.labels" . | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
