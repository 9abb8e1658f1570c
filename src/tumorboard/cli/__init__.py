"""The command line: parse, call, show."""

from tumorboard.cli.app import main

__all__ = ["main"]
