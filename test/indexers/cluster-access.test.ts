import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingHttpHeaders } from "node:http";
import { createServer, type Server } from "node:https";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connectToCluster } from "../../indexers/cluster/client.js";
import { loadSettings } from "../../notes/settings/load.js";
import { search } from "../../recall/search.js";
import { makeHome } from "../support/home.js";
import { indexesOf } from "../support/indexes.js";
import { freePort } from "../support/service.js";

// The OpenSearch build that tests run has no security plugin, so a mock checks what is sent.
const home = makeHome();
let server: Server;
let url: string;
let received: IncomingHttpHeaders;

beforeAll(async () => {
  const options =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...options.split(" "), "-keyout", "key.pem", "-out", "ca.pem"], {
    cwd: home.path,
    stdio: "ignore",
  });
  const [key, cert] = ["key.pem", "ca.pem"].map((name) => readFileSync(join(home.path, name)));
  server = createServer({ key, cert }, (request, response) => {
    received = request.headers;
    const isRefused = received.authorization === `Basic ${btoa("u:wrong")}`;
    response.writeHead(isRefused ? 401 : 200, { "content-type": "application/json" }).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url = `https://127.0.0.1:${(server.address() as { port: number }).port}`;
});
afterAll(() => void server.close());

async function authorization(opensearch: object, env = {}) {
  home.configure({ opensearch: { url, caFile: "~/ca.pem", ...opensearch } });
  const client = connectToCluster(loadSettings({ ...home.env, ...env }));
  await client.info().finally(() => client.close());
  return received.authorization;
}

test("a node is trusted only through the CA file", async () => {
  await expect(authorization({ caFile: undefined })).rejects.toThrow(/self.signed/);
  expect(await authorization({})).toBeUndefined();
});

test("basic authentication takes its password from a variable", async () => {
  expect(await authorization({ username: "u" }, { STILLROOM_OPENSEARCH_PASSWORD: "p" })).toBe(`Basic ${btoa("u:p")}`);
});

test("requests are signed with SigV4", async () => {
  const env = { AWS_ACCESS_KEY_ID: "made-up", AWS_SECRET_ACCESS_KEY: "made-up" };
  expect(await authorization({ aws: { region: "eu-west-1" } }, env)).toMatch(
    /^AWS4-HMAC-SHA256 Credential=made-up\/\d{8}\/eu-west-1\/es\//,
  );
});

test("the next node is tried when one is down", async () => {
  const nodes = [`https://127.0.0.1:${await freePort()}`, url];
  expect(await authorization({ url: nodes, username: "u", password: "q" })).toBe(`Basic ${btoa("u:q")}`);
});

test.each([
  [{ caFile: "~/absent.pem" }, /opensearch.caFile cannot be read/],
  [{ username: "u", password: "wrong" }, /refused access \(401\).*STILLROOM_OPENSEARCH_PASSWORD/],
])("with %j, FTS5 answers and the setting is named", async (opensearch, message) => {
  const other = makeHome({ opensearch: { url, caFile: join(home.path, "ca.pem"), ...opensearch } });
  other.note("a.md", "walrus");
  const indexes = await indexesOf(other);
  await expect((await indexes.cluster())?.catchUp()).rejects.toThrow(message);
  expect(await search(indexes, "walrus", { mode: "keyword" })).toMatchObject({
    hits: [{ title: "a" }],
    degraded: [expect.stringMatching(message)],
  });
});
