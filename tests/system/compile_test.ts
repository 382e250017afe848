import assert from "node:assert/strict";
import { ROOT, sandbox } from "../support/sandbox.ts";

// Deno itself stands in for the runtime that `deno compile` would download. The result builds, but cannot run.
Deno.test("the single executable builds", async () => {
  using box = sandbox();
  const args = ["task", "compile", "--no-smoke-test", "--output", box.path("jig")];
  const { code, stderr } = await box.exec(Deno.execPath(), args, { cwd: ROOT, env: { DENORT_BIN: Deno.execPath() } });
  assert.equal(code, 0, stderr);
  assert.ok(Deno.statSync(box.path("jig")).size > Deno.statSync(Deno.execPath()).size + 1_000_000);
});
