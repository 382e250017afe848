import { sandbox } from "../../support/sandbox.ts";

export const STORE = "~/.local/share/jig/plugins/alias/aliases.json";

/** A sandbox with these aliases, whose PATH starts with programs that write their arguments to `~/NAME.log`. */
export function withAliases(aliases, recorders = []) {
  const box = sandbox();
  for (const name of recorders) {
    box.write({ [`~/bin/${name}`]: `#!/bin/sh\nprintf '%s\\n' "$@" >> "$HOME/${name}.log"\nexit "\${FAIL:-0}"\n` });
    Deno.chmodSync(box.path(`~/bin/${name}`), 0o755);
  }
  box.env.PATH = `${box.home}/bin:${box.env.PATH}`;
  const records = Object.entries(aliases).map(([name, given]) => {
    const [target, ...tags] = [given].flat();
    return { name, target: target.startsWith("~/") ? box.path(target) : target, tags };
  });
  return box.write({ [STORE]: JSON.stringify({ version: 1, aliases: records }) });
}
