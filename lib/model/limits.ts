// How much of a reply is taken. What is stored is sent with every later request, so it is refused before that.

/** In characters, of text, reasoning and arguments together. It is twice the most that any model can write. */
export const MAX_REPLY_LENGTH = 8 * 1024 * 1024;
export const MAX_CALLS = 256;
/** Of an event or of a call's arguments. Far deeper JSON overflows the stack of whatever walks it. */
export const MAX_DEPTH = 64;

/** Whether the brackets of a JSON text nest deeper than {@link MAX_DEPTH}. */
export function isTooDeep(json: string): boolean {
  let depth = 0, quoted = false;
  for (let i = 0; i < json.length; i++) {
    const character = json[i];
    if (character === "\\") i++;
    else if (character === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (character === "}" || character === "]") depth--;
    else if ((character === "{" || character === "[") && ++depth > MAX_DEPTH) return true;
  }
  return false;
}
