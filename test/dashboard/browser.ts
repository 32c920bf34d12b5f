import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, firefox, type Page } from "playwright-core";
import { afterAll, describe, expect, onTestFinished } from "vitest";
import { mockServer } from "../support/mock-server.js";

const onPath = (name: string) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/**
 * The stock Firefox, over WebDriver BiDi. It looks up no name, and all but loopback goes to a proxy that leads nowhere.
 * playwright-core is pinned for it: from 1.65 it sends `emulation.setMediaFeaturesOverride`, which ESR 153 refuses.
 */
async function launchFirefox(executablePath: string) {
  const port = Number(new URL((await mockServer((_, response) => response.destroy())).origin).port);
  const firefoxUserPrefs = {
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": port,
    "network.proxy.allow_bypass": false,
    "network.proxy.failover_direct": false,
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": false,
    "dom.push.connection.enabled": false,
  };
  return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
}

const wantsFirefox = process.env.CI || process.env.STILLROOM_TEST_FIREFOX;

const BROWSERS = [
  {
    name: "Chromium",
    path: onPath("chromium"),
    launch: (executablePath: string) => chromium.launch({ executablePath, args: QUIET }),
  },
  {
    name: "Firefox, with CI or STILLROOM_TEST_FIREFOX set",
    path: wantsFirefox && (onPath("firefox-esr") ?? onPath("firefox")),
    launch: launchFirefox,
  },
];

/** Opens a page in a fresh profile. Its test fails if it throws, breaks its security policy or asks another origin. */
type Open = (url: string, options?: BrowserContextOptions) => Promise<Tab>;

export type Tab = ReturnType<typeof withShortcuts>;

/** Declares the same tests once for each browser, and skips those of one that is not there. */
export function inEachBrowser(declare: (open: Open) => void) {
  for (const { name, path, launch } of BROWSERS) {
    describe.skipIf(!path)(`in ${name}`, () => {
      let browser: Promise<Browser> | undefined;
      afterAll(async () => (await browser)?.close());
      declare(async (url, options) => {
        browser ??= launch(path as string);
        const context = await (await browser).newContext({ locale: "en-GB", ...options });
        context.setDefaultTimeout(20_000);
        const faults: string[] = [];
        context.on("weberror", (failure) => faults.push(failure.error().message));
        context.on("console", (line) => /Content.Security|Trusted/i.test(line.text()) && faults.push(line.text()));
        context.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
        onTestFinished(async () => {
          await context.close();
          expect(faults).toEqual([]);
        });
        await context.clock.install();
        return withShortcuts(await context.newPage()).visit(url);
      });
    });
  }
}

export function withShortcuts(page: Page) {
  const tab = Object.assign(page, {
    visit: async (url: string): Promise<any> => page.goto(url).then(() => tab),
    press: (name: string) => page.getByRole("button", { name, exact: true }).click(),
    follow: (name: string | RegExp) => page.getByRole("link", { name }).first().click(),
    /** Waits until the text is shown. */
    shows: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** The texts of all that a selector matches, to be awaited as an expectation. */
    texts: (selector: string) => expect.poll(() => page.locator(selector).allTextContents(), { timeout: 20_000 }),
    /** What coming back to the window does, which saves a test the wait for the next refresh. */
    refocus: () => page.evaluate("dispatchEvent(new Event('focus'))"),
    /** Lets the time between two refreshes pass at once. */
    idle: () => page.clock.fastForward(10_000),
    /** Answers the browser's own next question, and resolves to its words. */
    answer: (choice: "accept" | "dismiss") =>
      page.waitForEvent("dialog").then(async (dialog) => {
        await dialog[choice]();
        return dialog.message();
      }),
  });
  return tab;
}
