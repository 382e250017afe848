// The command line's quick paths, beside an empty Deno script.
import { againstEmpty, type Row, type Suite, timed } from "./harness.ts";

const ALIASES = 200;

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
  return rows;
};
