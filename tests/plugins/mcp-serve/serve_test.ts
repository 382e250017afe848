import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { installed, sandbox } from "../../support/sandbox.ts";

async function connect(box, flags = [], mode = "legacy") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const args = ["mcp", "serve", ...flags];
  await client.connect(new StdioClientTransport({ command: installed(), args, env: box.env, cwd: box.project }));
  return {
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, input) {
      const { content: [{ text }], isError } = await client.callTool({ name, arguments: input });
      return isError ? `Error: ${text}` : text;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

for (const mode of ["legacy", { pin: "2026-07-28" }]) {
  Deno.test(`the official client uses todo, report and cost, in the protocol ${mode.pin ?? "of 2025"}`, async () => {
    using box = sandbox();
    await using jig = await connect(box, [], mode);
    const names = await jig.names();
    for (const name of ["TodoAdd", "TodoList", "Report", "Check", "Cost"]) assert.ok(names.includes(name), name);
    await jig.call("TodoAdd", { text: ["写文档"] });
    assert.match(await jig.call("TodoList", {}), /写文档/);
    await jig.call("Report", { text: ["Shipped it"] });
    assert.match((await box.jig("check")).stdout, /Shipped it/);
    assert.equal(await jig.call("Cost", { period: "all" }) + "\n", (await box.jig("cost", "--period", "all")).stdout);
    assert.match(await jig.call("TodoAdd", {}), /^Error: todo add needs TEXT/);
    assert.match(await jig.call("McpAdd", {}), /^Error: There is no tool McpAdd/);
  });
}

Deno.test("a deny rule and --read-only take tools away", async () => {
  using box = sandbox({ "~/.config/jig/config.yaml": "permissions: { deny: [Cost] }" });
  await using jig = await connect(box, ["--read-only"]);
  assert.deepEqual((await jig.names()).filter((name) => /^(Cost|Todo)/.test(name)), ["TodoList"]);
  for (const name of ["Cost", "TodoAdd"]) assert.match(await jig.call(name, {}), /^Error: There is no tool/);
});

Deno.test("every request is answered before the end of the input ends the server", async () => {
  using box = sandbox();
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const input = [
    JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: hello }),
    "nonsense",
    JSON.stringify({
      jsonrpc: "2.0",
      id: 2,
      method: "tools/call",
      params: { name: "TodoAdd", arguments: { text: ["a"] } },
    }),
  ].join("\r\n");
  const { code, stdout } = await box.jig("mcp", "serve", { input });
  const answers = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual([code, answers.map(({ id, error }) => id ?? error.code).sort()], [0, [-32700, 1, 2]]);
  assert.match((await box.jig("todo", "list")).stdout, / a\n/);
});
