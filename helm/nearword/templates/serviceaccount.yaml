{{- if not .Values.serviceAccount.name }}
apiVersion: v1
kind: ServiceAccount
{{ include "nearword.metadata" (dict "root" . "annotations" .Values.serviceAccount.annotations) }}
automountServiceAccountToken: false
{{- end }}
