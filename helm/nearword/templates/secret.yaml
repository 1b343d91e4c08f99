{{- if not .Values.auth.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "nearword.name" .)).data | default dict }}
apiVersion: v1
kind: Secret
{{- /* Callers hold these keys, so they outlive a reinstall, and a move to `auth.existingSecret`. */}}
{{ include "nearword.metadata" (dict "root" . "annotations" (dict "helm.sh/resource-policy" "keep")) }}
type: Opaque
data:
  {{- range list "api-key" "admin-key" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- end }}
