"""One optional YAML file, any key of which can be set as AGENT_MONITOR_SECTION__KEY."""

from monitor.config.loading import load_config
from monitor.config.root import Config

__all__ = ["Config", "load_config"]
