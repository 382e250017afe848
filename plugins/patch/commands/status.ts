import { kindOf, messageOf } from "../../_kit/error.ts";
import { ifExists, stat, writeAtomic } from "../../_kit/file.ts";
import { styleOf } from "../../_kit/style.ts";
import { oneLine, table } from "../../_kit/table.ts";
import { count, dollars, isRecord, parseJson, shortHash } from "../../_kit/text.ts";
import { tokensOf, tokensOfBytes } from "../messages.ts";
import { realName } from "../project_files.ts";
import { reminder, STATIC_FILES, systemPrompt } from "../prompts.ts";
import { fileBlock } from "../request.ts";
import type { Command, PatchContext } from "../state.ts";
import { readHead } from "../views.ts";

/** A price may change with the prompt's size, at limits such as 128,000 and 200,000 that are all multiples of this. */
const TIER_STEP = 8000;
const BAR_COLUMNS = 30;

interface Status {
  session_name: string;
  model: string | null;
  context_files: string[];
  total_tokens: number;
  total_cost: number | null;
  context_window: number | null;
  history: { pairs: number; sent: number; start: number };
  /** `tokens` is `null` for a file that cannot be sent. */
  parts: { kind: "system" | "framing" | "history" | "file"; path?: string; tokens: number | null }[];
}

interface Facts {
  model: string | null;
  window: number | null;
  usdPerToken: number | null;
}

/** The price table takes longer to load than all else here, so what it says is kept for the day. */
async function factsOf(context: PatchContext, preferred: string | undefined, tokens: number): Promise<Facts> {
  const promptTokens = Math.ceil(tokens / TIER_STEP) * TIER_STEP;
  const quick = await context.model.describe({ preferred, promptTokens, quick: true });
  const key = JSON.stringify([quick, promptTokens, new Date().toISOString().slice(0, 10)]);
  const path = `${context.folders.cache}/model-${shortHash(quick.model)}.json`;
  const cached = parseJson(ifExists(() => Deno.readTextFileSync(path)) ?? "");
  if (isRecord(cached) && cached.version === 1 && cached.key === key) return cached.facts as Facts;
  const { model, contextWindow, promptCostUsd } = await context.model.describe({ model: quick.model, promptTokens });
  const facts = { model, window: contextWindow, usdPerToken: promptCostUsd && promptCostUsd / promptTokens };
  writeAtomic(path, JSON.stringify({ version: 1, key, facts }));
  return facts;
}

function fileTokens(project: string, path: string): number | null {
  const info = realName(project, path) === undefined ? undefined : stat(`${project}/${path}`);
  return info?.isFile ? tokensOfBytes(info.size) : null;
}

export const status: Command = {
  async run(_args, context): Promise<Status> {
    const { name, model: preferred, files, start, summary } = readHead(context);
    const framing = [reminder("diff"), ...fileBlock(STATIC_FILES, files.map((path) => ({ path, text: "" })))];
    const parts: Status["parts"] = [
      { kind: "system", tokens: tokensOf(systemPrompt("diff", context.settings.system_prompt)) },
      { kind: "framing", tokens: tokensOf(framing.flat().join("")) },
      { kind: "history", tokens: summary.tokens },
      ...files.map((path) => ({ kind: "file" as const, path, tokens: fileTokens(context.project, path) })),
    ];
    const tokens = parts.reduce((sum, part) => sum + (part.tokens ?? 0), 0);
    const { model, window, usdPerToken } = await factsOf(context, preferred, tokens).catch((error): Facts => {
      if (kindOf(error) !== "no_model") context.warn(messageOf(error));
      return { model: preferred ?? null, window: null, usdPerToken: null };
    });
    return {
      session_name: name,
      model,
      context_files: files,
      total_tokens: tokens,
      total_cost: usdPerToken && usdPerToken * tokens,
      context_window: window,
      history: { pairs: summary.pairs, sent: summary.sent, start },
      parts,
    };
  },

  render(
    { session_name, model, total_tokens, total_cost, context_window, history, parts }: Status,
    { color, columns },
  ) {
    const { bold, green, red, dim } = styleOf(color);
    const labels = {
      system: "System prompt",
      framing: "Framing",
      history: `History: ${history.sent} of ${count(history.pairs, "pair")}`,
    };
    const row = (tokens: number | null, label: string): string[] => [
      tokens === null ? "missing" : count(tokens, "", "").trim(),
      ...total_cost === null ? [] : [tokens === null ? "" : dollars(total_cost * tokens / total_tokens)],
      label,
    ];
    const rows = parts.map(({ kind, path, tokens }) => row(tokens, kind === "file" ? path! : labels[kind]));
    const header = ["Tokens", ...total_cost === null ? [] : ["Cost"], "Next request, estimated"];
    const lines = [
      bold(
        oneLine(
          `View ${session_name}, ${model ?? "no model set up"}${
            model && total_cost === null ? " (price unknown)" : ""
          }`,
        ),
      ),
      "",
      table([...rows, row(total_tokens, "Total")], {
        header,
        right: total_cost === null ? [0] : [0, 1],
        columns,
        color,
      }),
    ];
    if (context_window) {
      const share = total_tokens / context_window, filled = Math.min(BAR_COLUMNS, Math.ceil(share * BAR_COLUMNS));
      const bar = (share > 1 ? red : green)("█".repeat(filled)) + dim("░".repeat(BAR_COLUMNS - filled));
      lines.push("", `${bar} ${Math.round(share * 100)}% of ${count(context_window, "token")}`);
    }
    if (parts.every(({ kind }) => kind !== "file")) {
      lines.push("", "The context has no files. `jig add PATH…` adds some.");
    }
    return lines.join("\n");
  },
};
