import assert from "node:assert/strict";
import { assertWorks, cloneOf } from "./support/installed.ts";
import { sandbox } from "./support/sandbox.ts";

Deno.test("a clone installs a command that works with the checkout deleted", async () => {
  using box = sandbox();
  const checkout = await cloneOf(box), root = `${box.root}/it's here`;
  const installing = await box.exec(Deno.execPath(), ["task", "install"], {
    cwd: checkout,
    env: { DENO_INSTALL_ROOT: root },
  });
  assert.equal(installing.code, 0, installing.stderr);
  Deno.removeSync(checkout, { recursive: true });
  await assertWorks(box, `${root}/bin/jig`);
});
