// Servers that do not parse a model's reasoning leave it at the start of the text, as `<think>…</think>`.
import type { Delta } from "./protocol.ts";

const TAGS = ["think", "thinking", "thought"];

/** Makes a function that takes the text in pieces of any size, and `undefined` at its end. */
export function thinkSplitter(emit: (delta: Delta) => void): (piece: string | undefined) => void {
  let state: "start" | "inside" | "after" | "text" = "start";
  let held = "", close = "";
  const release = (type: Delta["type"], length = held.length): void => {
    if (length > 0) emit({ type, text: held.slice(0, length) });
    held = held.slice(Math.max(0, length));
  };

  return (piece) => {
    held += piece ?? "";
    if (state === "start") {
      // Looking at the piece alone keeps an endless run of blanks from costing more with each one.
      if (piece?.trim() === "") return;
      const start = held.trimStart(), tag = TAGS.find((tag) => start.startsWith(`<${tag}>`));
      if (tag) [state, close, held] = ["inside", `</${tag}>`, start.slice(tag.length + 2)];
      else if (piece === undefined || !TAGS.some((tag) => `<${tag}>`.startsWith(start))) state = "text";
    }
    if (state === "inside") {
      const end = held.indexOf(close);
      if (end < 0) {
        const unsure = held.lastIndexOf("<");
        const waits = piece !== undefined && unsure >= 0 && close.startsWith(held.slice(unsure));
        return release("reasoning", waits ? unsure : held.length);
      }
      release("reasoning", end);
      [state, held] = ["after", held.slice(close.length)];
    }
    if (state === "after") held = held.trimStart();
    if (state === "after" && held) state = "text";
    if (state === "text") release("text");
  };
}
