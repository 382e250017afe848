// Lists, fields and the viewer, and the frame that they share with requests.
import { CURSOR_MARKER } from "@earendil-works/pi-tui/dist/tui.js";
import type { Page, Panel, State } from "../state.ts";
import { matching } from "../update/panels.ts";
import { diffLines } from "./diff.ts";
import { markdown } from "./markdown.ts";
import { fit, glimpse, joinFitting, safe, visibleWidth, wrap } from "./text.ts";
import type { Look, Paint } from "./theme.ts";

const LIST_ROWS = 10;

export interface Drawn {
  lines: string[];
  /** How many lines of it are out of view. */
  overflow: number;
}

export function heading(title: string, { theme, columns }: Look, paint: Paint = theme.accent): string {
  const text = glimpse(title, columns - 6);
  return `${paint("──")} ${theme.bold(text)} ${paint("─".repeat(Math.max(0, columns - visibleWidth(text) - 4)))}`;
}

export function hints(parts: string[], { theme, columns }: Look): string {
  const text = joinFitting(parts, columns - 6);
  return theme.muted(`── ${text} ${"─".repeat(Math.max(0, columns - visibleWidth(text) - 4))}`);
}

const laidOut = new WeakMap<object, { columns: number; lines: string[] }>();

/** Lays a long text out once for each width, not once for each key. */
export function cached(source: object, { columns }: Look, layOut: () => string[]): string[] {
  if (laidOut.get(source)?.columns !== columns) laidOut.set(source, { columns, lines: layOut() });
  return laidOut.get(source)!.lines;
}

/** The part of `lines` that fits in `rows`, with a last line that says which part it is. */
export function scrolled(lines: string[], scroll: number, rows: number, keys: string, { theme }: Look): Drawn {
  if (lines.length <= rows) return { lines, overflow: 0 };
  const room = Math.max(1, rows - 1), overflow = lines.length - room, top = Math.min(scroll, overflow);
  const place = theme.warn(`Lines ${top + 1}–${top + room} of ${lines.length} · ${keys}`);
  return { lines: [...lines.slice(top, top + room), place], overflow };
}

function pageLines({ text, format }: Page, look: Look): string[] {
  if (format === "diff") return diffLines(text, look);
  const lines = format ? markdown(text, look) : [safe(text.trimEnd())];
  return lines.flatMap((line) => wrap(line.replaceAll("\t", "    "), look.columns));
}

export function drawPanel(panel: Panel, state: State, field: string, look: Look): Drawn {
  const { theme: { accent, muted, bold }, columns, rows } = look;
  if (panel.kind === "viewer") {
    const { pages, index } = panel, page = pages[index], several = pages.length > 1;
    const body = scrolled(cached(page, look, () => pageLines(page, look)), state.scroll, rows - 2, "↑↓ scroll", look);
    const title = several ? `${index + 1}/${pages.length} ${page.title}` : page.title;
    const keys = hints(["Esc closes", several ? "←→ earlier, later" : "", "y copies"], look);
    return { ...body, lines: [heading(title, look), ...body.lines, keys] };
  }
  const top = [heading(panel.title, look), ...panel.hint ? wrap(safe(panel.hint), columns, "", muted) : []];
  if (panel.kind === "input") {
    const line = panel.secret ? `> ${"•".repeat(Math.min(state.field.length, columns - 3))}${CURSOR_MARKER}` : field;
    return { lines: [...top, line, hints(["Enter accepts", "Esc goes back"], look)], overflow: 0 };
  }
  const items = matching(panel, state.field);
  const room = Math.max(1, Math.min(LIST_ROWS, rows - top.length - 2));
  const first = Math.max(0, Math.min(panel.index - (room >> 1), items.length - room));
  const shown = items.slice(first, first + room);
  const detailWidth = Math.max(0, ...shown.map(({ detail = "" }) => visibleWidth(detail)));
  const labels = shown.map(({ label }) => glimpse(label, Math.max(columns >> 1, columns - 4 - detailWidth)));
  const labelWidth = Math.max(0, ...labels.map(visibleWidth));
  const lines = shown.map(({ detail = "" }, i) => {
    const label = first + i === panel.index ? accent(`❯ ${bold(labels[i])}`) : `  ${labels[i]}`;
    return fit(
      `${label}${" ".repeat(labelWidth - visibleWidth(labels[i]) + 2)}${muted(glimpse(detail, columns))}`,
      columns,
    );
  });
  const place = items.length > room ? `${panel.index + 1}/${items.length}` : "";
  const removes = panel.items[0]?.remove ? "Ctrl+D deletes" : "";
  const keys = hints([place, "Enter chooses", "Esc goes back", removes, "type to search"], look);
  return { lines: [...top, field, ...lines.length ? lines : [muted("  Nothing matches.")], keys], overflow: 0 };
}
