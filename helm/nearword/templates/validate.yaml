{{- /* What the schema cannot say, or cannot say with a remedy. */ -}}
{{- $mounted := or .Values.modelsVolume .Values.volumeMounts }}
{{- if not .Values.models }}
{{- fail "Name what to serve in `models`: a folder on `modelsVolume`, a store's URL, or --set 'models={demo}'." }}
{{- end }}
{{- range .Values.models }}
{{- if and (hasPrefix "/models" .) (not $mounted) }}
{{- fail (printf "`models` has %q, but nothing is mounted there. Set `modelsVolume`." .) }}
{{- end }}
{{- end }}
{{- range $name, $_ := pick .Values.settings "api-key" "admin-key" "no-auth" }}
{{- fail (printf "Use `auth`, which keeps keys in a Secret, in place of `settings.%s`." $name) }}
{{- end }}

{{- if .Values.autoscaling.enabled }}
{{- if gt (int .Values.autoscaling.minReplicas) (int .Values.autoscaling.maxReplicas) }}
{{- fail "`autoscaling.minReplicas` is above `autoscaling.maxReplicas`." }}
{{- end }}
{{- end }}

{{- with .Values.ingress }}
{{- if and .enabled (not .hosts) }}
{{- fail "Name at least one host in `ingress.hosts`." }}
{{- end }}
{{- if and .enabled .pages (regexMatch "/(use-regex|rewrite-target)\\b" (keys .annotations | join " ")) }}
{{- fail "With use-regex or rewrite-target, the explorer's path / would match /metrics. Turn `ingress.pages` off." }}
{{- end }}
{{- end }}

{{- with .Values.retrain }}
{{- if .enabled }}
{{- if not (or (contains "://" .model) (and .model $mounted (ne .model "demo"))) }}
{{- fail "Set `retrain.model` to a store's URL, or to a folder on `modelsVolume`: anywhere else, versions would be lost." }}
{{- end }}
{{- if not (and .corpus (or .corpusVolume (not (has "/corpus" .corpus)) $.Values.volumeMounts)) }}
{{- fail "Retraining needs text. Set `retrain.corpusVolume`, or name mounted files in `retrain.corpus`." }}
{{- end }}
{{- end }}
{{- end }}
