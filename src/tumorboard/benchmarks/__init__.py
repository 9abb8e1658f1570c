"""One runner, and one module a benchmark."""
