import { safe, wrap } from "./text.ts";
import type { Look } from "./theme.ts";

/** A unified diff of one file, with line numbers. Of its lines, only the first `most` are laid out. */
export function diffLines(diff: string, { theme, columns }: Look, most = Infinity): string[] {
  const all = diff.replace(/\n$/, "").split("\n");
  const body = all.slice(Math.max(0, all.findIndex((line) => line.startsWith("@@"))));
  const last = [...diff.matchAll(/^@@ -(\d+)(?:,\d+)? \+(\d+)/gm)].at(-1) ?? [];
  const digits = `${Math.max(Number(last[1] ?? 0), Number(last[2] ?? 0)) + body.length}`.length;
  let before = 1, after = 1;
  return body.slice(0, most + 1).flatMap((line, i) => {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return i ? theme.muted("⋮".padStart(digits)) : [];
    }
    const sign = line[0];
    if (sign === "\\") return wrap(safe(line), columns, " ".repeat(digits + 1), theme.muted);
    const number = sign === "-" ? before : after;
    if (sign !== "+") before++;
    if (sign !== "-") after++;
    const paint = sign === "+" ? theme.good : sign === "-" ? theme.bad : (same: string) => same;
    const gutter = `${theme.muted(`${number}`.padStart(digits))} ${paint(safe(sign ?? " "))} `;
    return wrap(safe(line.slice(1).replace(/\r$/, "")), columns, gutter, paint);
  });
}

export function diffSize(diff: string): { added: number; removed: number; lines: number } {
  const lines = diff.slice(Math.max(0, diff.search(/^@@/m))).trimEnd().split("\n").slice(1);
  const counted = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { added: counted("+"), removed: counted("-"), lines: lines.length };
}
