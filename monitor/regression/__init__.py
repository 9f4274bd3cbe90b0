"""From failures to tests: harvest, eval sets, agent targets, the runner and compare."""
