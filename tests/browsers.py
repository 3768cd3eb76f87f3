"""Headless Chromium, as the system has it, kept off every host but this one."""

import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import WebDriverWait


class Browser:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads

    def open(self, url):
        self.driver.get(url)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.driver.execute_script(script, selector)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def wait(self, condition):
        return WebDriverWait(self.driver, 240, 0.05).until(lambda _: condition())

    def wait_for(self, selector):
        return self.wait(lambda: self.find(selector).is_displayed() and self.find(selector))

    def download(self, button, name):
        target = self.downloads / name
        target.unlink(missing_ok=True)
        self.find(button).click()
        self.wait(lambda: target.exists() and target.stat().st_size)
        return target

    def script_errors(self):
        return [entry for entry in self.driver.get_log("browser") if entry["source"] != "network"]


@contextmanager
def chromium(downloads, *arguments):
    binary = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    driver_path = shutil.which("chromedriver")
    if not binary or not driver_path:
        pytest.skip("needs Chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-size=1200,850",
        *arguments,
    ):
        options.add_argument(argument)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver_path)) as driver:
        yield Browser(driver, downloads)
