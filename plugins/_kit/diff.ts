import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";

/** Finding the shortest diff takes time that grows with the square of its length, so a longer one is not looked for. */
const MAX_EDIT_LINES = 2000;
const NO_NEWLINE = "\\ No newline at end of file";

/** A unified diff of one file. `undefined` stands for a file that does not exist. */
export function unifiedDiff(name: string, before: string | undefined, after: string | undefined): string {
  const oldFileName = before === undefined ? "/dev/null" : `a/${name}`;
  const newFileName = after === undefined ? "/dev/null" : `b/${name}`;
  const options = { context: 3, maxEditLength: MAX_EDIT_LINES };
  const patch = structuredPatch(oldFileName, newFileName, before ?? "", after ?? "", undefined, undefined, options);
  if (patch) return formatPatch(patch, FILE_HEADERS_ONLY);
  const [gone, come] = [allLines("-", before), allLines("+", after)];
  const size = (lines: string[]): number => lines.length - Number(lines.at(-1) === NO_NEWLINE);
  const hunks = [{ oldStart: 1, oldLines: size(gone), newStart: 1, newLines: size(come), lines: [...gone, ...come] }];
  return formatPatch(
    { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks },
    FILE_HEADERS_ONLY,
  );
}

function allLines(sign: string, text = ""): string[] {
  const lines = text.split("\n").map((line) => sign + line);
  return lines.at(-1) === sign ? lines.slice(0, -1) : [...lines, NO_NEWLINE];
}
