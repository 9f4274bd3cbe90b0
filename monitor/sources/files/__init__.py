"""Files of interactions or of OTLP, for `score`."""

from monitor.sources.files.reading import FileReader

__all__ = ["FileReader"]
