// Server-sent events. The SDKs' own readers end silently on a cut stream and drop the errors that local servers send.
import { ModelError } from "./errors.ts";

/** Above any real event, a large tool call included. */
const MAX_EVENT_LENGTH = 32 * 1024 * 1024;

/** `data` and `error` are fields of the stream; `unframed` is a body that was no event stream at all. */
export interface StreamEvent {
  field: "data" | "error" | "unframed";
  text: string;
}

/** Makes a parser that takes the body's text in pieces of any size, and `undefined` at its end. */
export function eventParser(): (chunk: string | undefined) => StreamEvent[] {
  let line = "", data: string | undefined, unframed = "", afterReturn = false;
  let events: StreamEvent[] = [];

  function endLine(): void {
    const [prefix, field] = /^(data|error|event|id|retry|): ?/.exec(line) ?? [];
    const value = line.slice(prefix?.length);
    if (field === "data") data = data === undefined ? value : `${data}\n${value}`;
    else if (field === "error") events.push({ field, text: value });
    else if (field === undefined && line) unframed += `${line}\n`;
    else if (!line && data !== undefined) {
      events.push({ field: "data", text: data });
      data = undefined;
    }
    line = "";
  }

  return (chunk) => {
    events = [];
    const text = chunk ?? "\n\n\n";
    const pieces = text.slice(Number(afterReturn && text.startsWith("\n"))).split(/\r\n|\r|\n/);
    if (text) afterReturn = text.endsWith("\r");
    pieces.forEach((piece, i) => {
      if (i) endLine();
      line += piece;
    });
    if (line.length + (data?.length ?? 0) + unframed.length > MAX_EVENT_LENGTH) {
      throw new ModelError("bad_response", "The provider sent an event of more than 32 MiB.");
    }
    if (chunk === undefined && unframed.trim()) events.push({ field: "unframed", text: unframed });
    return events;
  };
}
