"""CPU and memory of a whole process tree."""

import contextlib
import os
import subprocess
import threading
import time

import psutil

from tests.support.service import COMMAND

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
            time.sleep(0.1)


def measure_command(folder, *arguments):
    """Wall seconds, CPU seconds and peak MB of a command that runs in this folder."""
    started = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    tree = Tree(process.pid)  # the system's own peak would start from the size of this process
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), arguments
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, tree.peak_mb


def folder_mb(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    size = 0
    for path in files:
        with contextlib.suppress(FileNotFoundError):  # the inbox deletes as we count
            size += path.stat().st_size
    return size / MB
