// Stand-ins for the three schedulers' programs. The sandbox's PATH has nothing else that could reach a real one.
import { sandbox } from "../../support/sandbox.ts";

const CRONTAB = `#!/bin/sh
[ ! -e "$0.broken" ] || { echo "crontab: permission denied" >&2; exit 1; }
if [ "$1" = - ]; then /bin/cat > "$0.table"
elif [ -e "$0.table" ]; then /bin/cat "$0.table"
else echo "no crontab for you" >&2; exit 1; fi`;
const RECORDER = `#!/bin/sh
[ ! -e "$0.broken" ] || { echo "Failed to connect" >&2; exit 1; }
echo "$@" >> "$0.calls"`;

/** A folder's name with all that a crontab, a unit, a plist or a shell could trip over. */
export const AWKWARD = `it's 100% "周报" $HOME \\\\ \\% <&> #`;

export function scheduled(files = {}) {
  const box = sandbox({ "~/bin/crontab": CRONTAB, "~/bin/systemctl": RECORDER, "~/bin/launchctl": RECORDER, ...files });
  for (const { name } of Deno.readDirSync(box.path("~/bin"))) Deno.chmodSync(box.path(`~/bin/${name}`), 0o755);
  box.env.PATH = box.path("~/bin");
  return box;
}

/** The command of a crontab line as Vixie cron hands it to the shell: up to the first bare %, and unescaped. */
export function commandOf(line) {
  const [, command] = /^(?:\S+ ){5}((?:\\.|[^%\\])*)/.exec(line);
  return command.replace(/\\([%\\])/g, "$1");
}

/** Runs a line with cron's environment, from another folder. */
export function asCron(box, line) {
  const bare = ["-i", "HOME=/nonexistent", "PATH=/usr/bin:/bin", "SHELL=/bin/sh"];
  return box.exec("/usr/bin/env", [...bare, "/bin/sh", "-c", commandOf(line)], { cwd: "/" });
}
