import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { makeHome } from "../../support/home.js";
import { ANY_PORTS, freePort } from "../../support/service.js";

const slow = test.runIf(process.env.CI && process.platform === "linux");

slow("up serves under PM2 and sets itself to start at login, and down undoes both", async () => {
  const home = makeHome(ANY_PORTS);
  onTestFinished(async () => void (await home.cli("down")));
  const unit = join(home.path, ".config/systemd/user/default.target.wants/stillroom.service");
  const [url = ""] = /http:\S+/.exec((await home.cli("up")).stdout) ?? [];
  expect((await fetch(`${url}health`)).ok).toBe(true);
  expect(readFileSync(unit, "utf8")).toMatch(/^ExecStart=.*pm2" "resurrect"$/m);

  expect((await home.cli("down")).code).toBe(0);
  await expect(fetch(`${url}health`)).rejects.toThrow();
  expect(existsSync(unit)).toBe(false);
});

slow("up says why the services cannot start, and leaves nothing running", async () => {
  const port = await freePort();
  const squatter = createServer().listen(port, "127.0.0.1");
  onTestFinished(() => void squatter.close());
  const home = makeHome({ ports: { ...ANY_PORTS.ports, memory: port } });
  expect(await home.cli("up")).toMatchObject({ code: 1, stderr: expect.stringContaining(`port ${port}`) });
  expect(existsSync(join(home.settings.paths.state, "pm2"))).toBe(false);
});
