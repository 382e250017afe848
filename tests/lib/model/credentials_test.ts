import assert from "node:assert/strict";
import { networkError } from "../../../lib/model/network.ts";
import { startModel } from "../../support/model_server.ts";
import { sandbox } from "../../support/sandbox.ts";
import { startSite } from "../../support/site.ts";

const COUNTING = 'echo x >>runs; echo "token-number-$(grep -c x runs)"; echo a note';
const office = (model, key_command) =>
  JSON.stringify({ model: "office/demo", providers: { office: { base_url: `${model.url}/v1`, key_command } } });

function withCommand(model, command) {
  return sandbox({ "~/.config/jig/config.yaml": office(model, command) });
}

Deno.test("key_command runs once, and again when its token expires within a turn; no token is kept or passed on", async () => {
  const expired = { status: 401, body: { error: { message: "Expired" } } };
  const bash = (command) => ({ calls: [["Bash", { command }]] });
  using model = startModel([bash("env"), bash("true"), expired]);
  using box = withCommand(model, COUNTING);
  const { result, stdout, stderr } = await box.run("--allow", "Bash", "Go.");
  assert.equal(result.text, "Done.");
  assert.deepEqual(model.requests.map(({ headers }) => headers.authorization.at(-1)), ["1", "1", "1", "2"]);
  assert.equal(model.requests[0].headers.authorization, "Bearer token-number-1");
  const stored = await box.exec("grep", ["-rE", "token-number-[0-9]", box.home]);
  assert.doesNotMatch(stdout + stderr + stored.stdout + model.requests.at(-1).raw, /token-number-\d/);
});

Deno.test("a key_command that fails, or whose key is refused, is named and not tried for ever", async () => {
  using model = startModel(({ headers }) => ({
    status: 401,
    body: { error: { message: `No ${headers.authorization}.` } },
  }));
  for (
    const [command, expected] of [
      ["echo locked >&2; exit 3", /There is no key for office: `.*` ended with status 3\. locked$/],
      ["true", /printed nothing/],
      ["echo not a key", /something other than a key/],
      [COUNTING, /No Bearer \[key\]\. \(HTTP 401\) Check what `.*` prints\.$/],
    ]
  ) {
    using box = withCommand(model, command);
    const { error } = (await box.run("Go.")).result;
    assert.equal(error.kind, "auth");
    assert.match(error.message, expected);
  }
  assert.equal(model.requests.length, 2);
});

Deno.test("a project cannot set key_command, trusted or not", async () => {
  using model = startModel();
  using box = sandbox({ ".jig/config.yaml": office(model, "touch ran; echo key") }).use(model);
  assert.match((await box.run("Go.")).stderr, /Skipped model, providers/);
  await box.json("trust");
  assert.match(
    (await box.run("-m", "office/demo", "Go.")).stderr,
    /key_command in \.jig\/config\.yaml: only your own settings/,
  );
  assert.deepEqual([box.exists("~/ran"), model.requests.at(-1).headers.authorization], [false, "Bearer none"]);
});

Deno.test("this machine is reached without the proxy, and a proxy's refusal names the variable", async () => {
  await using proxy = startSite({});
  using model = startModel([{ calls: [["Bash", { command: 'echo "[$NO_PROXY]"' }]] }]);
  using box = sandbox().use(model);
  const env = { HTTP_PROXY: proxy.url, https_proxy: proxy.url };
  assert.equal((await box.run("--allow", "Bash", "Go.", { env })).result.text, "Done.");
  assert.deepEqual([proxy.seen, model.results()], [[], ["[]"]]);

  box.write({ [box.config]: "retries: 0" });
  const { error } = (await box.run("Go.", { env: { ...env, OPENAI_BASE_URL: "https://models.invalid/v1" } })).result;
  assert.match(
    error.message,
    /Cannot reach https:\/\/models\.invalid: .* https_proxy is set: .*add models\.invalid to NO_PROXY\.$/,
  );
});

Deno.test("a certificate from an unknown authority is not retried, and its error names the fix", () => {
  const error = networkError(
    "https://x.test/v1",
    new TypeError("fetch failed", {
      cause: new Error("client error (Connect): invalid peer certificate: UnknownIssuer"),
    }),
  );
  assert.deepEqual([error.kind, error.retried], ["network", false]);
  assert.match(error.message, /DENO_CERT.*DENO_TLS_CA_STORE=system/);
});
