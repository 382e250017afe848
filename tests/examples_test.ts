import assert from "node:assert/strict";
import { startModel } from "./support/model_server.ts";
import { ROOT, sandbox } from "./support/sandbox.ts";

Deno.test("a ten-line script with a tool of its own works, with no unstable flag", async () => {
  using model = startModel([{ calls: [["Branch", {}]] }, () => `You are on ${model.results()}`]);
  const { imports } = JSON.parse(Deno.readTextFileSync(`${ROOT}/deno.json`));
  using box = sandbox({ ".git/HEAD": "main", "deno.json": JSON.stringify({ imports, lock: false }) }).use(model);
  const script = `${ROOT}/examples/own_tool.ts`;
  const outcome = await box.exec(Deno.execPath(), [
    "run",
    "-q",
    "-A",
    "--cached-only",
    "--config",
    "deno.json",
    script,
  ]);
  assert.deepEqual(outcome, { code: 0, stdout: "You are on main\n", stderr: "" });
  assert.equal(Deno.readTextFileSync(script).trimEnd().split("\n").length, 10);
});
