import { rootOf } from "../../agent/conversation.ts";
import { loadWorkspace } from "../../config/workspace.ts";
import { complete } from "../../model/complete.ts";
import { listModels } from "../../model/list.ts";
import { contextWindowOf, costOf } from "../../model/prices.ts";
import { chooseModel, mustHaveKey } from "../../model/providers.ts";
import { addSpend, type AssistantMessage, noUsage, type Spend } from "../../session/message.ts";
import { sessionsOf } from "../../session/store.ts";
import type { ModelService } from "../service_api.ts";
import type { Call } from "../services.ts";

export function modelService({ host: { workspace }, conversation, signal, warn }: Call): ModelService {
  function log(model: string, spend: Spend): void {
    const session = conversation?.session ?? sessionsOf(workspace).create();
    session.recordSpend(model, spend);
    if (conversation) addSpend(rootOf(conversation).tally, spend);
    else session.close();
  }

  return {
    async complete({ model: asked, preferred, system = "", messages, stored, onDelta, onRetry, signal: own }) {
      const model = mustHaveKey(await chooseModel(workspace, asked, preferred ?? conversation?.model.spec));
      const { text, reasoning, usage, costUsd, finish } = await complete(model, { system, messages, tools: [] }, {
        signal: own ? AbortSignal.any([signal, own]) : signal,
        onDelta,
        onRetry: onRetry ?? (({ reason, waitMs }) => warn(`${reason} Trying again in ${Math.ceil(waitMs / 1000)} s.`)),
        onWaste: (spend) => log(model.id, spend),
      });
      if (usage && !stored) log(model.id, { usage, costUsd });
      const message: AssistantMessage = { role: "assistant", content: text, model: model.id, usage, costUsd };
      return { message: { ...message, reasoning: reasoning || undefined, interrupted: !finish || undefined }, finish };
    },

    // Read afresh, since the provider may have been added a moment ago.
    list: async (provider) => listModels(await loadWorkspace(workspace), provider),

    async describe({ model: asked, preferred, promptTokens: input = 0 }) {
      const model = await chooseModel(workspace, asked, preferred ?? conversation?.model.spec);
      const promptCostUsd = await costOf(model, { ...noUsage(), input });
      const contextWindow = await contextWindowOf(model);
      return { model: model.spec, contextWindow: contextWindow ?? null, promptCostUsd };
    },
  };
}
