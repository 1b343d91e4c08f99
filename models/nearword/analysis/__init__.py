"""What a model is like: benchmarks, geometry, bias, comparison with another, and drift."""
