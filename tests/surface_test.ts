import assert from "node:assert/strict";
import { declarations } from "../tools/declarations.ts";
import { recorded, surface } from "../tools/surface.ts";
import { ROOT } from "./support/sandbox.ts";

Deno.test("mod.d.ts has what mod.ts exports (refresh it with `deno task record`)", async () => {
  assert.equal(Deno.readTextFileSync(`${ROOT}/mod.d.ts`), await declarations());
});

Deno.test("no export, command, flag, tool, route, setting or field of the manifest has disappeared", async () => {
  const now = new Set(await surface());
  assert.ok(recorded().length > 500);
  assert.deepEqual(recorded().filter((line) => !now.has(line)), []);
});

Deno.test("all that is new is on the record (add it with `deno task record`)", async () => {
  const known = new Set(recorded());
  assert.deepEqual((await surface()).filter((line) => !known.has(line)), []);
});
