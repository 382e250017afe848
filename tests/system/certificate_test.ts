import assert from "node:assert/strict";
import { sse } from "../support/model_server.ts";
import { sandbox } from "../support/sandbox.ts";
import { startSite } from "../support/site.ts";

Deno.test("a private authority's certificate is refused with a fix that works, also beside a proxy", async () => {
  using box = sandbox({ names: "subjectAltName=IP:127.0.0.1" });
  const made = await box.exec("sh", [
    "-c",
    `openssl req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.pem -subj /CN=ca -days 2 &&
    openssl req -newkey rsa:2048 -nodes -keyout key.pem -subj /CN=model -out request.pem &&
    openssl x509 -req -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -days 2 -extfile names -out cert.pem`,
  ]);
  assert.equal(made.code, 0, made.stderr);
  const options = {
    hostname: "127.0.0.1",
    port: 0,
    onListen() {},
    cert: box.read("cert.pem"),
    key: box.read("key.pem"),
  };
  await using server = Deno.serve(
    options,
    () => new Response(sse({ choices: [{ delta: { content: "Hi." } }] }, "[DONE]")),
  );
  await using proxy = startSite({});
  Object.assign(box.env, {
    JIG_MODEL: "openai/demo",
    OPENAI_BASE_URL: `https://127.0.0.1:${server.addr.port}`,
    HTTPS_PROXY: proxy.url,
  });
  const { events, result } = await box.run("Go.");
  assert.match(result.error.message, /certificate is not trusted.*set DENO_CERT/);
  assert.ok(!events.some(({ type }) => type === "retry"));
  assert.equal((await box.run("Go.", { env: { DENO_CERT: box.path("ca.pem") } })).result.text, "Hi.");
});
