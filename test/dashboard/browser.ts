import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

export const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** A page in a fresh profile. Its test fails if it throws, breaks its security policy or asks another origin. */
export async function open(url: string, options: BrowserContextOptions = {}) {
  browser ??= chromium.launch({ executablePath: CHROMIUM, args: QUIET });
  const page = await (await browser).newPage({ locale: "en-GB", ...options });
  page.setDefaultTimeout(20_000);
  const faults: string[] = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (message) => /Content Security|Trusted/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return Object.assign(page, {
    press: (name: string) => page.getByRole("button", { name, exact: true }).click(),
    follow: (name: string | RegExp) => page.getByRole("link", { name }).first().click(),
    /** Waits until the text is shown. */
    shows: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** The texts of all that a selector matches, to be awaited as an expectation. */
    texts: (selector: string) => expect.poll(() => page.locator(selector).allTextContents(), { timeout: 20_000 }),
  });
}
