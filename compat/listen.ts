import type { Host } from "../services/http/app.js";
import { type Listener, listen } from "../services/http/listen.js";
import { dialectApp } from "./app.js";
import type { Listed } from "./table.js";

/** Loads a dialect, and serves it on the port that settings give it, else on its usual one. */
export async function listenAs({ name, port, load }: Listed, host: Host): Promise<Listener> {
  const { dialect } = await load();
  const { server, compat } = host.indexes.settings;
  const place = { host: server.host, port: compat.ports[name] ?? port, setting: `compat.ports.${name}` };
  const { url, close } = await listen(dialectApp(dialect, host), place);
  const stopping = new AbortController();
  const following = dialect.follow?.(host, { signal: stopping.signal, log: host.log }).catch(host.log.error);
  return {
    url,
    async close() {
      stopping.abort();
      await Promise.all([close(), following]);
    },
  };
}
