"""Headless Chromium and Firefox, as the system has them, kept off every host but this one."""

import atexit
import shutil
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from selenium import webdriver
from selenium.common import TimeoutException
from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import WebDriverWait

LAPTOP = (1366, 650)  # what a browser leaves of a small laptop's screen
AXE = Path(__file__).parents[1] / "node_modules" / "axe-core" / "axe.min.js"
# Chromium's own note, when a test leaves unsaved work that it has not touched since it was loaded.
NO_PROMPT = "Blocked attempt to show a 'beforeunload' confirmation panel"


class Browser:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads
        self.patience = 60

    def open(self, url):
        self.driver.get(url)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def click(self, selector):
        self.wait_for(selector).click()

    def choose(self, selector, value):
        script = "return [...arguments[0].options].find(o => o.value === arguments[1])"
        self.run(script, self.wait_for(selector), value).click()

    def upload(self, selector, *paths):
        self.find(selector).send_keys("\n".join(map(str, paths)))

    def press(self, *keys):
        """A tuple is a chord: its last key is pressed while the others are held."""
        chain = ActionChains(self.driver)
        for *held, last in (key if isinstance(key, tuple) else (key,) for key in keys):
            for modifier in held:
                chain.key_down(modifier)
            chain.send_keys(last)
            for modifier in held:
                chain.key_up(modifier)
        chain.perform()

    def paste(self, selector, text):
        script = "arguments[0].select(); document.execCommand('insertText', false, arguments[1])"
        self.click(selector)
        self.run(script, self.find(selector), text)

    def wait(self, condition):
        try:
            return WebDriverWait(self.driver, self.patience, 0.1).until(lambda _: condition())
        except TimeoutException:
            shown = self.run("return document.body.innerText")
        raise AssertionError(f"The wait was in vain. The page shows: {shown!r}")

    def wait_for(self, selector, text=""):
        script = (
            "return [...document.querySelectorAll(arguments[0])]"
            ".find(e => e.checkVisibility() && e.textContent.includes(arguments[1]))"
        )
        return self.wait(lambda: self.run(script, selector, text))

    def outline(self):
        """The rows that are drawn, indented by a space for each level."""
        return self.run(
            "return [...document.querySelectorAll('.row:has(.label)')]"
            ".map(e => ' '.repeat(e.ariaLevel - 1) + e.querySelector('.label').textContent)"
        )

    def download(self, name):
        """Press the open dialog's Download button, and wait for the file."""
        target = self.downloads / name
        target.unlink(missing_ok=True)
        self.click("#save")
        self.wait(lambda: target.exists() and target.stat().st_size)
        return target

    def reload(self):
        """Wait until the work is kept, as it is within a moment, and load the page again."""
        self.wait_for("#storage", "Saved")
        self.driver.refresh()
        self.wait_for("#tree")

    def warns_on_leaving(self):
        return self.run("return !dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def emulate(self, scheme="light", size=LAPTOP):
        command = self.driver.execute_cdp_cmd
        screen = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", screen)
        feature = {"name": "prefers-color-scheme", "value": scheme}
        command("Emulation.setEmulatedMedia", {"features": [feature]})

    def accessibility_faults(self):
        if not AXE.exists():
            pytest.skip("needs axe-core: run `npm install`")
        if not self.run("return 'axe' in window"):
            self.run(AXE.read_text())
        return self.run(
            "return axe.run({rules: {'target-size': {enabled: true}}}).then(({violations}) =>"
            " violations.flatMap(v => v.nodes.map(n => `${n.target}: ${n.failureSummary}`)))"
        )

    def script_errors(self):
        entries = self.driver.get_log("browser")
        messages = [entry["message"] for entry in entries if entry["source"] != "network"]
        return [message for message in messages if NO_PROMPT not in message]


def _programs(browsers, driver):
    binary = next(filter(None, map(shutil.which, browsers)), None)
    if not binary or not shutil.which(driver):
        pytest.skip(f"needs {browsers[0]} and {driver}")
    return binary, shutil.which(driver)


@contextmanager
def chromium(downloads, *arguments):
    options = webdriver.ChromeOptions()
    options.binary_location, path = _programs(["chromium", "google-chrome"], "chromedriver")
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-gpu",
        # These start processes that no test looks at.
        "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
        "InitialWebUI,WebUIReloadButton",
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-size=1400,900",
        *arguments,
    ):
        options.add_argument(argument)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(path)) as driver:
        yield Browser(driver, downloads)


@contextmanager
def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, path = _programs(["firefox-esr", "firefox"], "geckodriver")
    options.add_argument("--headless")
    for name, value in {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(path)) as driver:
        yield Browser(driver, downloads)


@cache
def _shared_chromium():
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(chromium(Path(stack.enter_context(TemporaryDirectory()))))


@contextmanager
def fresh_tab(origin):
    """The one Chromium that all tests share, with nothing stored for `origin`."""
    shared = _shared_chromium()
    driver = shared.driver
    first = driver.current_window_handle
    driver.execute_cdp_cmd("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
    shared.emulate()
    try:
        yield Browser(driver, shared.downloads)
    finally:
        for handle in set(driver.window_handles) - {first}:
            driver.switch_to.window(handle)
            driver.close()
        driver.switch_to.window(first)
        shared.run("try { sessionStorage.clear(); } catch {}")
        driver.get("about:blank")
    errors = shared.script_errors()
    assert not errors, "\n".join(errors)
