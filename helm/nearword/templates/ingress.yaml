{{- if .Values.ingress.enabled }}
{{- $ingress := .Values.ingress }}
{{- /* A list of what is allowed: an Ingress has no portable way to deny /metrics. */}}
{{- $paths := dict "/v1" "Prefix" }}
{{- if $ingress.pages }}
{{- $paths = merge $paths (dict "/" "Exact" "/explorer" "Prefix" "/docs" "Prefix" "/openapi.json" "ImplementationSpecific") }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "nearword.metadata" (dict "root" . "annotations" $ingress.annotations) }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - {secretName: {{ quote . }}, hosts: {{ toJson $ingress.hosts }}}
  {{- end }}
  rules:
    {{- range $ingress.hosts }}
    - host: {{ quote . }}
      http:
        paths:
          {{- range $path, $type := $paths }}
          - path: {{ $path }}
            pathType: {{ $type }}
            backend:
              service: {name: {{ include "nearword.name" $ | quote }}, port: {name: http}}
          {{- end }}
    {{- end }}
{{- end }}
