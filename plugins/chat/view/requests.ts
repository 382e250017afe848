// Approvals and forms. An approval shows all that will be done, with nothing hidden in it.
import type { Question } from "jig";
import type { Request, State } from "../state.ts";
import { type Choice, choicesOf } from "../update/requests.ts";
import { diffLines } from "./diff.ts";
import { cached, type Drawn, heading, hints, scrolled } from "./panels.ts";
import { safe, wrap } from "./text.ts";
import type { Look } from "./theme.ts";

const LABELS: Record<Choice, string> = {
  once: "Yes, once",
  session: "Yes, for this session",
  always: "Yes, always in this project",
  no: "No",
  note: "No, with a note for the model",
};

/** The engine suggests a rule for each part of a line that is not yet allowed, so the rules say which parts those are. */
function markOpenParts(command: string, rules: string[], { theme: { warn, underline } }: Look): string {
  const prefixes = rules.flatMap((rule) => /^\w+\((.+?)(?::\*)?\)$/s.exec(rule)?.[1] ?? []);
  const isOpen = (part: string): boolean =>
    !prefixes.length || prefixes.some((words) => ` ${part} `.includes(` ${words} `));
  const parts = command.split(/(\s*(?:&&|\|\|?|;|\n|\$\(|[()`])\s*)/);
  return parts.map((part, i) => i % 2 || !isOpen(part) ? part : warn(parts.length > 1 ? underline(part) : part)).join(
    "",
  );
}

function details({ input, diff, rules }: Question, look: Look): string[] {
  const { theme: { bold, muted }, columns } = look;
  if (diff) {
    // The diff names the file that really changes, which a link may have made another.
    const real = /^\+\+\+ (?:b\/)?(.*)/m.exec(diff)?.[1] ?? "", named = `${input.file_path ?? real}`;
    const path = named.endsWith(real) ? named : `${named} → ${real}`;
    return [...wrap(safe(path), columns, "", bold), ...diffLines(diff, look)];
  }
  return Object.entries(input).flatMap(([key, value]) => {
    const text = safe(typeof value === "string" ? value : JSON.stringify(value) ?? "");
    if (key === "command") return wrap(markOpenParts(text, rules, look), columns, muted("$ "));
    return wrap(`${muted(`${safe(key)}:`)} ${text}`, columns);
  });
}

function option(text: string, selected: boolean, { theme: { accent, bold }, columns }: Look): string[] {
  return selected ? wrap(text, columns, accent("❯ "), (line) => accent(bold(line))) : wrap(text, columns, "  ");
}

export function drawRequest(request: Request, state: State, field: string, look: Look, now: number): Drawn {
  const { theme: { muted, warn, bold }, columns, rows } = look;
  let title: string, body: string[], options: string[], keys: string[];
  if (request.kind === "approval") {
    const { question, question: { from, tool, reason, rules } } = request;
    const asker = from?.replace(/^the /, "The ") ??
      (question.callId?.startsWith("aside_") ? "Your message" : "The model");
    title = `${asker} wants to use ${tool}`;
    body = cached(question, look, () => [...wrap(safe(reason), columns, "", muted), "", ...details(question, look)]);
    options = choicesOf(question).flatMap((choice, i) => {
      const lasts = choice === "session" || choice === "always", selected = i === request.index;
      const where = choice === "always" ? "kept in projects.json in jig's data folder" : "until you leave";
      const rule = lasts && selected ? wrap(safe(`Adds ${rules.join(", ")}; ${where}.`), columns, "    ", warn) : [];
      return [...option(LABELS[choice], selected, look), ...rule];
    });
    keys = ["↑↓ Enter", "Esc refuses"];
  } else {
    const { fields, at, values, index } = request, { question, header, multiple } = fields[at];
    title = `${header ?? "Question"}${fields.length > 1 ? ` (${at + 1} of ${fields.length})` : ""}`;
    body = wrap(safe(question), columns, "", bold);
    options = fields[at].options.flatMap(({ label, description }, i) => {
      const ticked = values[at].includes(label);
      const text = multiple ? `[${ticked ? "x" : " "}] ${safe(label)}` : `${safe(label)}${ticked ? " ✓" : ""}`;
      const more = description ? wrap(safe(description), columns, multiple ? "      " : "    ", muted) : [];
      return [...option(text, i === index, look), ...more];
    }).concat(option("Something else…", index === fields[at].options.length, look));
    keys = ["↑↓ Enter", multiple ? "Space ticks" : "", "Esc declines", at ? "← back" : ""];
  }
  if (request.writing) keys = ["Enter sends", "Esc goes back"];
  else if (now < state.guardedUntil) keys = ["Pause your typing to answer"];
  const bottom = ["", ...options, ...request.writing ? [field] : [], hints(keys, look)];
  const view = scrolled(body, state.scroll, rows - bottom.length - 1, "PgUp/PgDn", look);
  return { ...view, lines: [heading(title, look, warn), ...view.lines, ...bottom] };
}
