"""Takes the README's screenshot from the demo: python -m scripts.screenshot [MINUTES]

Needs Playwright, and chromium on PATH.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.service import Service, wait_for

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "overview.png"
MINUTES = 8
"""How long the bad version runs first, so that its drop has a shape."""


def main(minutes: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        demo = Service(Path(folder), command="demo").start()
        try:
            wait_for(lambda: demo.metric("score_drop"), 300, "a drop")
            time.sleep(minutes * 60)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                size = {"width": 1200, "height": 600}
                page = browser.new_page(viewport=size, device_scale_factor=1.5)
                response = page.goto(demo.url)
                if response is None or not response.ok:
                    sys.exit(f"the overview did not load:\n{demo.log}")
                page.screenshot(path=IMAGE, full_page=True)
        finally:
            demo.stop()


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else MINUTES)
