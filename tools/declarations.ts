// Writes `mod.d.ts`: all that `mod.ts` exports, in one file, for `jig plugin new` and the npm package.
import { deno, ROOT } from "./build.ts";

interface Exported {
  name: string;
  declarations: { kind: string; location: { filename: string; line: number } }[];
}

/** Relies on the formatter: a declaration ends at the first line that leaves no bracket open and ends it. */
function declarationAt(lines: string[], near: number): string {
  const start = lines.findLastIndex((line, i) => i <= near && line.startsWith("export "));
  const comment = lines[start - 1].endsWith("*/")
    ? lines.findLastIndex((line, i) => i < start && line.startsWith("/**"))
    : start;
  const isFunction = /^export (async )?function/.test(lines[start]);
  let end = start;
  for (let depth = 0;; end++) {
    const code = /^\s*(\/?\*|\/\/)/.test(lines[end]) ? "" : lines[end];
    if (isFunction && /^(export|\)).* \{$/.test(code)) break;
    depth += (code.match(/[{([]/g)?.length ?? 0) - (code.match(/[})\]]/g)?.length ?? 0);
    if (!isFunction && depth === 0 && (code === "}" || code.endsWith(";"))) break;
  }
  const text = lines.slice(comment, end + 1).join("\n");
  if (isFunction) {
    return text.replace("export async ", "export ").replace(/: ([^\n:]+?) = \{\}/g, "?: $1").replace(/ \{$/, ";");
  }
  return lines[start].startsWith("export class")
    ? text.replace(/ = "\w+";/, ": string;").replace(/\) \{\n[^]*?\n {2}\}/, ");")
    : text;
}

export async function declarations(): Promise<string> {
  const { nodes } = JSON.parse(await deno(["doc", "--json", "mod.ts"], { cwd: ROOT }));
  const symbols = (Object.values(nodes)[0] as { symbols: Exported[] }).symbols;
  const texts = symbols.filter(({ declarations: [{ kind }] }) => kind !== "import").sort((a, b) =>
    a.name < b.name ? -1 : 1
  )
    .map(({ declarations: [{ location }] }) =>
      declarationAt(Deno.readTextFileSync(new URL(location.filename)).split("\n"), location.line)
    );
  return `// The public types of jig, made by \`deno task record\`.\n\n${texts.join("\n\n")}\n`;
}

if (import.meta.main) Deno.writeTextFileSync(`${ROOT}/mod.d.ts`, await declarations());
