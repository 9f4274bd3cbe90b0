"""CPU and memory of a whole process tree."""

import contextlib
import threading
import time

import psutil

MB = 1e6


class Tree:
    def __init__(self, pid):
        self.root, self.peak_mb = psutil.Process(pid), 0.0
        threading.Thread(target=self._watch, daemon=True).start()

    def cpu(self):
        """User and system seconds, with those of children that have ended."""
        return sum(self._each(lambda process: sum(process.cpu_times()[:4])))

    def rss_mb(self):
        return sum(self._each(lambda process: process.memory_info().rss)) / MB

    def settle(self, seconds=2):
        """Wait for late start-up work to end; returns the share of a core used when idle."""
        for _ in range(45):
            before = self.cpu()
            time.sleep(seconds)
            if (idle := (self.cpu() - before) / seconds) < 0.1:
                break
        return idle

    def kill(self):
        self._each(lambda process: process.kill())

    def _each(self, read):
        values = []
        with contextlib.suppress(psutil.Error):
            for process in [self.root, *self.root.children(recursive=True)]:
                with contextlib.suppress(psutil.Error):
                    values.append(read(process))
        return values

    def _watch(self):
        while rss := self.rss_mb():
            self.peak_mb = max(self.peak_mb, rss)
            time.sleep(0.2)


def folder_mb(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    size = 0
    for path in files:
        with contextlib.suppress(FileNotFoundError):  # the inbox deletes as we count
            size += path.stat().st_size
    return size / MB
