import assert from "node:assert/strict";
import { complete } from "../../cli/complete.ts";
import { appendHistory, HISTORY_LINES, loadHistory } from "../../cli/repl/history.ts";
import { choicesFor } from "../../cli/repl/tab.ts";
import { STORE, withAliases } from "../plugins/alias/support.ts";
import { sandbox } from "../support/sandbox.ts";

const SPECS = [
  { name: "help" },
  { name: "todo add", aliases: ["td add"], args: [{ name: "text", variadic: true }] },
  { name: "todo import", hidden: true },
  {
    name: "tag",
    args: [{ name: "name", complete: "command:names" }, { name: "tag", choices: ["editor", "vpn"] }, { name: "file" }],
    flags: [{ name: "format", short: "f", type: "string", choices: ["json"] }, { name: "force" }],
  },
];
const LIVE = {
  provided: () => [{ name: "tunnel" }, { name: "vi", complete: "files" }],
  values: () => ["one", { name: "two" }, "bad\x1b[2J"],
};

Deno.test("Tab offers what fits the place in the line", async () => {
  for (
    const [line, expected] of Object.entries({
      "t": "tag todo tunnel",
      "td": "td",
      "--json -C x todo ": "add",
      "td ": "add",
      "help t": "tag todo",
      "tag ": "one two",
      "tag --force -f json one ": "editor vpn",
      "tag --fo": "--force --format",
      "tag -f ": "json",
      "tag --format=j": "--format=json",
      "tag one vpn ": "(files)",
      "tag one vpn x ": "",
      "-C ": "(folders)",
      "vi ": "(files)",
      "tunnel v": "vi (files)",
    })
  ) {
    const words = line.split(" ");
    const { candidates, paths } = await complete(words.slice(0, -1), words.at(-1), SPECS, LIVE);
    assert.equal([...candidates.map(({ name }) => name), ...paths ? [`(${paths})`] : []].join(" "), expected, line);
  }
});

Deno.test("the REPL completes paths, quoted for whoever reads them, and dot-files only after a dot", async () => {
  using box = sandbox({ "my docs/a.txt": "", "$(x)": "", ".env": "", "~/笔记/x": "" });
  const lines = async (line) =>
    (await choicesFor(line, SPECS, LIVE, { cwd: box.project, home: box.home })).map(({ line }) => line);
  assert.deepEqual(await lines("vi "), ["vi '$(x)'", 'vi "my docs/"']);
  assert.deepEqual(await lines('vi "my docs/"'), ['vi "my docs/a.txt"']);
  assert.deepEqual(await lines('vi "my d'), ['vi "my docs/"']);
  assert.deepEqual(await lines("vi .e"), ["vi .env"]);
  assert.deepEqual(await lines("！cat ~/笔"), ["！cat ~/笔记/"]);
  assert.deepEqual(await lines("!cat $"), ["!cat '$(x)'"]);
  assert.deepEqual(await lines("!cat 'my docs/'"), ["!cat 'my docs/a.txt'"]);
});

Deno.test("a shell's completion is live, and silent about a damaged store", async () => {
  using box = withAliases({ wiki: "https://example.com" });
  assert.equal((await box.jig("__complete", "wi")).stdout, "none\nwiki\thttps://example.com\n");
  await box.json("rename", "wiki", "wiz");
  assert.equal((await box.jig("__complete", "rm", "")).stdout, "none\nwiz\thttps://example.com\n");
  box.write({ [STORE]: box.read(STORE).replace("wiz", "wig") });
  assert.equal((await box.jig("__complete", "wi")).stdout, "none\nwig\thttps://example.com\n");
  box.write({ "~/.config/jig/config.yaml": "plugins: { alias: { enabled: false } }" });
  assert.equal((await box.jig("__complete", "wi")).stdout, "none\n");
  box.write({ [STORE]: "{", "~/.config/jig/config.yaml": "" });
  assert.deepEqual(await box.jig("__complete", "renam"), {
    code: 0,
    stdout: "none\nrename\tRename an alias\n",
    stderr: "",
  });
});

Deno.test("history is appended by the line, cut when it is long, and never replaces a file that is not its own", async () => {
  using box = sandbox({ other: "#jig history 2\nx\n", cut: "#jig history 1\r\nhalf a li" });
  await appendHistory(box.path("cut"), "ls");
  assert.deepEqual(await loadHistory(box.path("cut")), ["ls", "half a li"]);
  await assert.rejects(loadHistory(box.path("other")), /left as it is/);
  const lines = Array.from({ length: 2 * HISTORY_LINES + 1 }, (_, i) => `line ${i}`);
  box.write({ long: ["#jig history 1", ...lines].join("\n") });
  await loadHistory(box.path("long"));
  assert.equal(box.read("long"), ["#jig history 1", ...lines.slice(-HISTORY_LINES), ""].join("\n"));
});
