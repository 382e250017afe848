import assert from "node:assert/strict";
import { tools } from "../../support/agent.ts";
import { sandbox } from "../../support/sandbox.ts";

/** An agent in a trusted project. `write` and `edit` give what the plugin adds to a call that has succeeded. */
export async function editor(files, settings = {}, { trusted = true, ...options } = {}) {
  const config = JSON.stringify({ plugins: { lsp: { wait: 60, ...settings } } });
  const box = sandbox({ ...files, "~/.config/jig/config.yaml": config });
  if (trusted) await box.jig("trust");
  const t = await tools({}, { box, ...options });
  const added = async (name, input) => {
    const { content, isError } = await t.call(name, input);
    assert.ok(!isError, content);
    return /(New errors|<diagnostics)[^]*/.exec(content)?.[0] ?? "";
  };
  return {
    ...t,
    write: (file_path, content) => added("Write", { file_path, content }),
    edit: (file_path, old_string, new_string) => added("Edit", { file_path, old_string, new_string }),
    [Symbol.asyncDispose]: async () => (await t[Symbol.asyncDispose](), box[Symbol.dispose]()),
  };
}

/** What any real server for TypeScript must report, in a project with the given marker. */
export async function checkTypeScript(marker) {
  await using t = await editor(marker);
  const wrong = await t.write("src/数 据.ts", '// 长度\nexport const size: number = "big";\n');
  assert.equal(
    wrong,
    `<diagnostics file="src/数 据.ts">\nERROR [2:14] Type 'string' is not assignable to type 'number'.\n</diagnostics>`,
  );
  assert.equal(await t.edit("src/数 据.ts", '"big"', "1"), "");
  assert.equal(await t.edit("src/数 据.ts", "= 1", "= 2"), "");
  assert.equal(await t.write("src/lib.ts", "export const one = 1;\n"), "");
  assert.equal(await t.write("src/use.ts", 'import { one } from "./lib.ts";\nexport const two = one + 1;\n'), "");
  assert.match(
    await t.edit("src/lib.ts", "one", "uno"),
    /^New errors in other files:\n<diagnostics file="src\/use.ts">\nERROR \[1:10\] .*no exported member 'one'/,
  );
  assert.deepEqual(t.notices(), []);
}
