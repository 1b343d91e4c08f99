{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "nearword.metadata" (dict "root" .) }}
spec:
  podSelector:
    matchLabels: {{- include "nearword.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.limitEgress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: http}]
      from:
        {{- if $policy.sameNamespace }}
        - podSelector: {}
        {{- else }}
        - podSelector:
            matchLabels: {{- include "nearword.labels" (dict "root" . "component" "test") | nindent 14 }}
        {{- end }}
        {{- with $policy.from }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  {{- if $policy.limitEgress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- with $policy.egress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- end }}
