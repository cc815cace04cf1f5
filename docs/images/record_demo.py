"""Record demo.gif from the real demo page. Needs the `dev` extra, Chromium and ffmpeg."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

FPS = 20
ANY_PORT = "tcp://127.0.0.1:*"
# The page runs on a clock that the recording sets, so a slow screenshot drops no frame.
HELD_CLOCK = (
    "window.milliseconds = 1200; performance.now = () => milliseconds; Math.random = () => 0.3;"
)
WITHOUT_CONTROLS = """
  header, form, figure { display: none }
  #stage { grid-column: 1 / -1; min-height: 19rem }
  #caption { height: 1lh; font-size: 0.92rem }
"""
PALETTE = "split[a][b];[a]palettegen=40[p];[b][p]paletteuse=dither=none"


def photograph(address, folder):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 760, "height": 640}, bypass_csp=True)
        page.add_init_script(HELD_CLOCK)
        page.goto(address)
        page.wait_for_selector("#caption span")
        page.select_option("#voice", "")  # real sound would not keep to this clock
        page.check("#compare")
        page.click("#say")
        page.wait_for_selector("#caption .current")
        seconds = float(page.inner_text("#summary").split()[-2]) - 0.3
        page.add_style_tag(content=WITHOUT_CONTROLS)
        area = page.locator("main").bounding_box()
        for frame in range(round(seconds * FPS)):
            page.screenshot(path=folder / f"{frame:04}.png", clip=area)
            page.evaluate(f"milliseconds += {1000 / FPS}; new Promise(requestAnimationFrame)")


def main():
    options = "--no-browser", "--port", "0", "--bind", ANY_PORT, "--publish", ANY_PORT
    line = [sys.executable, "-m", "agent_nod", "demo", *options]
    demo = subprocess.Popen(line, stderr=subprocess.PIPE, text=True)
    with tempfile.TemporaryDirectory() as folder:
        try:
            address = next(found[0] for log in demo.stderr if (found := re.search(r"http\S+", log)))
            photograph(address, Path(folder))
        finally:
            demo.terminate()
        frames = "-framerate", str(FPS), "-i", Path(folder) / "%04d.png"
        gif = Path(__file__).with_name("demo.gif")
        subprocess.run(["ffmpeg", "-y", "-v", "error", *frames, "-vf", PALETTE, gif], check=True)


if __name__ == "__main__":
    main()
