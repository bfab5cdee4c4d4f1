"""A headless Firefox that can reach nothing but loopback, driven as a person would use it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from selenium.common import JavascriptException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

from harness.service import eventually

OFFLINE: dict[str, str | int | bool] = {
    # With no names and no proxy, whatever the rest leave on has nowhere to go.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.search.update": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


@dataclass
class Browser:
    driver: Firefox

    def until[T](self, look: Callable[[], T]) -> T:
        """The first true value that `look` gives, while the page may be drawn again."""

        def steady() -> T | None:
            with suppress(JavascriptException, StaleElementReferenceException):
                return look()
            return None

        try:
            seen = eventually(steady, 90)
        except AssertionError:
            raise AssertionError(f"{self.driver.current_url} shows:\n{self.text()}") from None
        assert seen
        return seen

    def all(self, selector: str) -> list[WebElement]:
        return list(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def texts(self, selector: str) -> list[str]:
        """What each match shows, with any white space as one space."""
        script = "return [...document.querySelectorAll(arguments[0])].map((it) => it.innerText)"
        # A page that is being left gives None.
        found = self.driver.execute_script(script, selector) or []
        return [" ".join(text.split()) for text in found]

    def text(self, selector: str = "body") -> str:
        return "\n".join(self.texts(selector))

    def sees(self, text: str, selector: str = "body") -> None:
        self.until(lambda: text in self.text(selector))

    def click(self, text: str, within: str = "body") -> None:
        """Clicks the first link, button or summary whose text starts so."""

        def clicked() -> bool:
            for control in self.all(f"{within} :is(a, button, summary)"):
                if control.text.startswith(text):
                    control.click()
                    return True
            return False

        self.until(clicked)

    def press(self, *keys: str) -> None:
        ActionChains(self.driver).send_keys(*keys).perform()

    def settle(self) -> None:
        """Waits until the page has a heading, and every part of it has loaded."""
        self.until(lambda: self.all("main > *:not(noscript)") and not self.all("[aria-busy]"))

    def open(self, url: str) -> None:
        self.driver.get("about:blank")
        self.driver.get(url)
        self.settle()


@contextmanager
def firefox(home: Path) -> Iterator[Browser]:
    """Keeps its profile and caches under `home`."""
    prefix = Path(os.environ["DRUMLIN_DEV_HOME"]) / "browser"
    options = FirefoxOptions()
    options.binary_location = str(prefix / "bin/FirefoxApp/firefox")
    options.add_argument("-headless")
    for name, value in OFFLINE.items():
        options.set_preference(name, value)
    environment = {
        "HOME": str(home),
        "LD_LIBRARY_PATH": f"{prefix}/bin/FirefoxApp:{prefix}/lib",
        "MOZ_CRASHREPORTER_DISABLE": "1",
        # Firefox ends rather than connect to an address that is not local.
        "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1",
    }
    # Given both paths, Selenium looks for no browser or driver to download.
    service = FirefoxService(
        str(prefix / "bin/geckodriver"), service_args=["--profile-root", str(home)], env=environment
    )
    with Firefox(options, service) as driver:
        driver.set_window_size(1360, 900)
        yield Browser(driver)
