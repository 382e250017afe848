// The command line's quick paths, beside an empty Deno script.
import { RUN_FLAGS } from "../build.ts";
import { againstEmpty, type Row, type Suite, timed } from "./harness.ts";

const ALIASES = 200;
/** The least that an alias can take while its plugin is confined. */
const FLOOR = `const worker = new Worker(import.meta.resolve("./worker.js"), { type: "module" });
const command = new Deno.Command("true");
await new Promise((resolve) => worker.onmessage = resolve);
Deno.exit((await command.spawn().status).code);`;

export const suite: Suite = async ({ jig, scratch }) => {
  const aliases = Array.from({ length: ALIASES }, (_, i) => ({ name: `site${i}`, target: `https://example.com/${i}` }));
  await timed([jig, "alias", "import", JSON.stringify([...aliases, { name: "nothing", target: "true" }])], scratch);
  const cases: [what: string, words: string[], limit: number][] = [
    ["--version", ["--version"], 1.6],
    ["--help", ["--help"], 1.6],
    [`An alias for true, one of ${ALIASES}`, ["nothing"], 2.5],
    ["Completing a first word", ["__complete", "s"], 2.5],
    ["Completing an alias after rm", ["__complete", "rm", "s"], 2.5],
  ];
  const rows: Row[] = [];
  for (const [what, words, limit] of cases) rows.push(await againstEmpty(what, [jig, ...words], limit, scratch));
  await timed([jig, "config", "set", "model", "openai/gpt-5.5"], scratch);
  for (const [what, words, limit] of cases.slice(2, 4)) {
    rows.push(await againstEmpty(`${what}, with a config.yaml`, [jig, ...words], limit, scratch));
  }
  Deno.writeTextFileSync(`${scratch}/floor.js`, FLOOR);
  Deno.writeTextFileSync(`${scratch}/worker.js`, "postMessage(0);");
  const floor = [Deno.execPath(), "run", ...RUN_FLAGS, "floor.js"];
  return [...rows, await againstEmpty("Without jig: one worker, then true", floor, 2.5, scratch)];
};
