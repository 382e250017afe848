import assert from "node:assert/strict";
import { startAuth } from "../support/chatgpt.ts";
import { startModel } from "../support/model_server.ts";
import { installed, sandbox, until } from "../support/sandbox.ts";

const KEYS = "~/.local/share/jig/keys.json";

/** A plan takes only its current token, tools in a namespace, and none of the fields that it does not support. */
function plan(quirks, replies = []) {
  const stack = new AsyncDisposableStack(), auth = stack.use(startAuth(quirks));
  const model = stack.use(startModel(({ headers, body }) => {
    if (headers.authorization !== `Bearer ${auth.access}`) return { status: 401, body: { detail: "Unauthorized" } };
    const isValid = body.input && !("max_output_tokens" in body) &&
      body.tools.every(({ type }) => type === "namespace");
    const reply = isValid
      ? replies.shift() ?? "Done."
      : { status: 400, body: { error: { code: "subscription_sharing_unsupported_capability" } } };
    return typeof reply === "function" ? reply() : reply;
  }));
  const box = stack.use(
    sandbox({ "~/.config/jig/config.yaml": "retries: 0\nmodels: { gpt-6.3-astra: { max_output: 900 } }" }),
  );
  Object.assign(box.env, {
    OPENAI_AUTH_URL: auth.url,
    OPENAI_BASE_URL: `${model.url}/v1`,
    JIG_MODEL: "openai/gpt-6.3-astra",
  });

  /** `browse` gets the address that the browser is sent back to, and may give a line to paste. */
  async function login(browse = (back) => fetch(back).then((page) => void page.body.cancel())) {
    const options = {
      args: ["auth", "login", "openai"],
      env: box.env,
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    };
    const child = new Deno.Command(installed(), { ...options, cwd: box.project }).spawn();
    let stderr = "";
    const drained = child.stderr.pipeThrough(new TextDecoderStream()).pipeTo(
      new WritableStream({ write: (text) => void (stderr += text) }),
    );
    const [url] = await until(() => /^http:.*\n/m.exec(stderr));
    const pasted = await browse((await fetch(url, { redirect: "manual" })).headers.get("location"));
    await new Blob([pasted ? `${pasted}\n` : ""]).stream().pipeTo(child.stdin).catch(() => {});
    const [{ code }, stdout] = await Promise.all([child.status, new Response(child.stdout).text(), drained]);
    return { code, stdout, stderr };
  }
  const expire = () => box.write({ [KEYS]: box.read(KEYS).replace(/"expires":\d+/, '"expires":0') });
  return { auth, model, box, login, expire, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

Deno.test("a sign-in serves requests, keeps its registration after signing out, and its tokens go nowhere else", async () => {
  await using t = plan({}, [{ calls: [["Bash", { command: "env" }]] }]);
  assert.match((await t.login()).stdout, /^Signed in as dev@example\.com\. You're using your ChatGPT plan/);
  const { result, stdout } = await t.box.run("--allow", "Bash", "Go.");
  assert.deepEqual([result.text, result.costUsd > 0], ["Done.", true]);
  assert.equal((await t.box.json("auth")).find(({ provider }) => provider === "openai").source, "sign-in");
  const holders = await t.box.exec("grep", ["-rlE", "(access|refresh)-token", t.box.home]);
  assert.deepEqual([holders.stdout.trim(), Deno.statSync(t.box.path(KEYS)).mode & 0o777], [t.box.path(KEYS), 0o600]);
  assert.doesNotMatch(stdout + t.model.requests.at(-1).raw, /(access|refresh)-token/);

  using elsewhere = startModel();
  await t.box.run("Go.", { env: { OPENAI_BASE_URL: `${elsewhere.url}/v1` } });
  assert.equal(elsewhere.requests[0].headers.authorization, "Bearer none");

  assert.deepEqual(await t.box.json("auth", "logout"), { provider: "openai", revoked: true });
  assert.deepEqual([t.auth.revoked, t.box.read(KEYS).includes("token")], [["refresh-token-1"], false]);
  assert.equal((await t.login((back) => back)).code, 0);
  const [first, second] = t.auth.authorizations;
  assert.deepEqual([second.client_id, second.ext_agent_host_id], ["oaiapp_1", first.ext_agent_host_id]);
});

Deno.test("a wrong state is refused, from a browser and when it is pasted", async () => {
  await using t = plan();
  const { code, stderr } = await t.login(async (back) => {
    const wrong = back.replace(/state=[^&]+/, "state=other"), page = await fetch(wrong);
    assert.deepEqual([page.status, await page.text()], [400, "This is not jig's sign-in."]);
    return wrong;
  });
  assert.deepEqual([code, t.auth.access], [1, undefined]);
  assert.match(stderr, /its state differs/);
});

Deno.test("an id token that does not hold up, or a plan that was not granted, stores no token", async () => {
  for (
    const [quirks, expected] of [
      [{ forged: true }, /id token is not valid/],
      [{ claims: { aud: "other" } }, /id token is not valid/],
      [{ claims: { nonce: "other" } }, /another sign-in/],
      [{ scope: "openid" }, /not allowed to use your plan/],
      [{ refuse: "invalid_grant" }, /paid plan/],
    ]
  ) {
    await using t = plan(quirks);
    assert.match((await t.login()).stderr, expected);
    assert.doesNotMatch(t.box.read(KEYS), /token/);
  }
});

Deno.test("20 processes refresh once, and a token that ends within a turn is renewed", async () => {
  const replies = [];
  await using t = plan({}, replies);
  await t.login();
  t.expire();
  const outcomes = await Promise.all(Array.from({ length: 20 }, () => t.box.jig("run", "Go.")));
  assert.deepEqual([outcomes.map(({ stdout }) => stdout), t.auth.refreshes], [Array(20).fill("Done.\n"), 1]);
  replies.push(() => Object.assign(t.auth, { access: "ended" }) && { calls: [["Glob", { pattern: "*" }]] });
  assert.deepEqual([(await t.box.run("Go.")).result.text, t.auth.refreshes], ["Done.", 2]);
});

Deno.test("neither Ctrl+C during a refresh nor an outage loses the sign-in, and a dead one says to sign in", async () => {
  await using t = plan();
  await t.login();
  t.expire();
  const running = t.box.start(installed(), ["run", "Go."]);
  t.auth.quirks.delay = () => new Promise((resolve) => setTimeout(resolve, 300, running.kill("SIGINT")));
  assert.equal((await running.done).code, 130);
  assert.match(t.box.read(KEYS), /refresh-token-2/);

  t.expire();
  Object.assign(t.auth.quirks, { delay: undefined, status: 503 });
  assert.deepEqual([(await t.box.run("Go.")).result.error.kind, t.box.read(KEYS).includes("refresh-token-2")], [
    "server",
    true,
  ]);
  Object.assign(t.auth.quirks, { status: undefined, refuse: "refresh_token_expired" });
  assert.match((await t.box.run("Go.")).result.error.message, /sign-in has ended\. Run `jig auth login openai`/);
});

Deno.test("a used-up plan is not retried, and says where its usage is", async () => {
  await using t = plan({}, [{
    status: 429,
    body: { error: { code: "subscription_sharing_usage_limit_exceeded", message: "Used up." } },
  }]);
  await t.login();
  const { error } = (await t.box.run("Go.")).result;
  assert.deepEqual([error.kind, t.model.requests.length], ["quota", 1]);
  assert.match(error.message, /chatgpt\.com\/settings\/usage/);
});

Deno.test("auth login still stores a key that is piped in", async () => {
  using box = sandbox();
  for (const provider of ["openai", "anthropic"]) {
    await box.json("auth", "login", provider, { input: `key-${provider}\n` });
  }
  assert.deepEqual(JSON.parse(box.read(KEYS)), {
    version: 1,
    keys: { openai: "key-openai", anthropic: "key-anthropic" },
  });
});

Deno.test("a stored sign-in opens", async () => {
  using box = sandbox({
    [KEYS]: Deno.readTextFileSync(new URL("../fixtures/formats/keys_sign_in_v1.json", import.meta.url)),
  });
  assert.match((await box.jig("doctor")).stdout, /openai\/gpt-\S+ at https:\/\/api\.openai\.com \(responses\)/);
});
