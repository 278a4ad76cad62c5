"""Takes the pictures of the report, from a real run of the scripted agent beside this file.

python docs/images/make.py
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
SUITE = HERE.parent.parent / "task_suites/neo"
QUIET = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


def run(scratch, name, agent, *options):
    command = [sys.executable, "-m", "pytest", SUITE, "--odyssey-sample=60", "-pno:cacheprovider", *options]
    subprocess.run([*command, f"--agent={agent}", f"--odyssey-report={name}"], cwd=scratch, capture_output=True)
    return [json.loads(line) for line in (scratch / name / "results.jsonl").read_text().splitlines()]


def take(page, name, last):
    """From the top of the page to just below the element `last`."""
    box = page.locator(last).first.bounding_box()
    clip = {"x": 0, "y": 0, "width": page.viewport_size["width"], "height": box["y"] + box["height"] + 14}
    page.screenshot(path=HERE / name, full_page=True, clip=clip)


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        scratch = Path(scratch)
        shutil.copy(HERE / "scripted.py", scratch)
        run(scratch, "oracle", "oracle")
        run(scratch, "superseded", "cheat:superseded")
        os.environ["ODYSSEY_CONFINE"] = "0"  # the scripted agent reads those two runs
        results = run(scratch, "a scripted agent, not a model", "scripted:demo", "--odyssey-trials=2")
        stale = [
            (result["task"], result["trial"], found["step"], result["steps"])
            for result in results
            for found in result["diagnoses"]
            if (found["label"], found["subject"]) == ("superseded fact used", "xlsx") and len(result["diagnoses"]) == 1
        ]
        task, trial, step, _ = min(stale, key=lambda each: abs(each[3] - 7))
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET, chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page(viewport={"width": 1240, "height": 900}, device_scale_factor=1.5)
        address = (scratch / "a scripted agent, not a model/index.html").as_uri()
        page.goto(address)
        page.wait_for_selector(".chart svg")
        take(page, "report.png", ".card:has-text('Solved by step')")
        page.goto(f"{address}#task={task}&trial={trial}&step={step}")
        page.wait_for_selector(".stepper")
        take(page, "player.png", ".stepper")


if __name__ == "__main__":
    main()
