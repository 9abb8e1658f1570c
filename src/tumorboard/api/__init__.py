"""The public functions: they join intake, the pipeline and an export."""
