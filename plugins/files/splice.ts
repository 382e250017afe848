// Replaces text in a file's content, and leaves every other byte as it was.
import { JigError } from "../_kit/error.ts";

const BOM = "\ufeff";

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

function unix(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** The ending of the line that `at` is on, else of the line before it. */
function endingAt(text: string, at: number): string {
  const next = text.indexOf("\n", at);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

/** Makes a function from rising positions in `unix(text)` to positions in `text`. */
function positionsIn(text: string): (position: number) => number {
  let returns = 0, next = text.indexOf("\r\n");
  return (position) => {
    for (; next >= 0 && next - returns < position; returns++) next = text.indexOf("\r\n", next + 2);
    return position + returns;
  };
}

/** Line endings and a byte-order mark play no part in matching. New lines get the ending of the lines they replace. */
export function splice(
  text: string,
  { old_string, new_string, replace_all }: Replacement,
): { text: string; times: number } {
  const strip = (part: string): string => unix(text.startsWith(BOM) && part.startsWith(BOM) ? part.slice(1) : part);
  const [haystack, needle, fresh] = [unix(text), strip(old_string), strip(new_string)];
  if (!needle) {
    throw new JigError("tool", "old_string is empty. Give the text to replace, or use Write for a new file.");
  }
  if (needle === fresh) throw new JigError("tool", "old_string and new_string are the same.");
  if (!needle.isWellFormed()) throw new JigError("tool", "old_string holds half a character.");

  const starts: number[] = [];
  // Matches that overlap are just as ambiguous.
  const stride = replace_all ? needle.length : 1;
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + stride)) starts.push(at);
  if (!starts.length) {
    const squeeze = (part: string): string => part.replace(/\s+/g, "");
    const hint = squeeze(haystack).includes(squeeze(needle))
      ? " It is there with other white space: copy it exactly."
      : "";
    throw new JigError("tool", `old_string was not found in the file.${hint}`);
  }
  if (starts.length > 1 && !replace_all) {
    throw new JigError("tool", `old_string occurs ${starts.length} times. Add lines around it, or set replace_all.`);
  }

  const locate = positionsIn(text);
  let result = "", done = 0;
  for (const start of starts) {
    const from = locate(start);
    result += text.slice(done, from) + (fresh.includes("\n") ? fresh.replaceAll("\n", endingAt(text, from)) : fresh);
    done = locate(start + needle.length);
  }
  return { text: result + text.slice(done), times: starts.length };
}

/** `content` with the byte-order mark of the text that it replaces and, if all of its lines end in CRLF, that ending. */
export function inStyleOf(old: string, content: string): string {
  const crlf = old.includes("\r\n") && !/(?<!\r)\n/.test(old);
  const mark = old.startsWith(BOM) && !content.startsWith(BOM) ? BOM : "";
  return mark + (crlf ? unix(content).replaceAll("\n", "\r\n") : content);
}
