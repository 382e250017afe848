import assert from "node:assert/strict";
import { clockOf, parseDuration } from "../../../plugins/countdown/clock.ts";
import { fc, holds } from "../../support/property.ts";
import { sandbox } from "../../support/sandbox.ts";

Deno.test("a duration is read as people write it, and a bare number is minutes", async () => {
  assert.deepEqual(["25", "90s", "2H", "1h30m", "1h 30m", "5 m"].map(parseDuration), [1500, 90, 7200, 5400, 5400, 300]);
  for (const bad of ["", "0", "-5", "1.5m", "1h30", "1 2", "5d", "100h"]) {
    assert.throws(() => parseDuration(bad), /duration|99/);
  }
  await holds(fc.integer({ min: 1, max: 99 * 3600 }), (seconds) => {
    assert.equal(parseDuration(clockOf(seconds).replace(/:(\d+)$/, "m$1s").replace(":", "h")), seconds);
  });
});

Deno.test("a countdown waits, and then prints one line", async () => {
  using box = sandbox();
  const start = Date.now();
  assert.deepEqual(await box.jig("time", "countdown", "1s"), { code: 0, stdout: "Time is up (00:01).\n", stderr: "" });
  assert.ok(Date.now() - start >= 1000);
});
