import assert from "node:assert/strict";
import { engineFlags } from "../../tools/tune.ts";

Deno.test("the engine's flags are used only if this runtime takes them", () => {
  assert.equal(engineFlags().length, 1);
  assert.deepEqual(engineFlags("--v8-flags=--no-parallel-scavenge,--a-flag-of-another-version"), []);
});
