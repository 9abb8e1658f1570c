"""One module a format. Each is imported when a file of its format is first met."""
