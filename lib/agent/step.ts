// One request to the model, and what is made of its reply.
import { JigError } from "../../plugins/_kit/error.ts";
import { isRecord, parseJson, randomId } from "../../plugins/_kit/text.ts";
import { fromHookMessages } from "../hook/hook.ts";
import { complete, type Completion } from "../model/complete.ts";
import type { ModelRequest } from "../model/protocol.ts";
import { type AssistantMessage, type ToolCall } from "../session/message.ts";
import { toolMeant } from "./arguments.ts";
import { type Conversation, fire, post } from "./conversation.ts";
import { offeredTools } from "./deferred.ts";
import type { Turn } from "./turn.ts";

/** Ollama shortens a prompt that is too long without a word. No tokenizer gets this many characters into a token. */
const SUSPICIOUS_CHARACTERS_A_TOKEN = 8;

export interface Step {
  calls: ToolCall[];
  /** Why none of the calls may run. */
  fault?: { kind: "length" | "bad_arguments"; text: string };
}

export async function takeStep(turn: Turn): Promise<Step> {
  const { conversation, signal } = turn;
  const { model, session, emit } = conversation;
  const request = await buildRequest(turn);
  const reply = await complete(model, request, {
    signal,
    onDelta: emit,
    onRetry: (retry) => emit({ type: "retry", ...retry }),
    onWaste: (spend) => turn.charge(spend),
  });
  const step = reply.finish ? parseCalls(reply, conversation) : { calls: [] };
  const heard = await fire(turn, "post_llm_response", { assistant_output: reply.text, messages: session.messages });
  const message: AssistantMessage = {
    role: "assistant",
    content: heard.blocked ? `The reply is withheld. ${heard.blocked}` : heard.changed.assistant_output ?? reply.text,
    reasoning: reply.reasoning || undefined,
    calls: step.calls.length ? step.calls : undefined,
    model: model.id,
    usage: reply.usage,
    costUsd: reply.costUsd,
    // A cut reply may hold reasoning without its signature, which the provider would refuse.
    native: reply.native && reply.finish === "stop" ? { protocol: model.protocol, data: reply.native } : undefined,
    interrupted: !reply.finish || undefined,
  };
  if (message.content.trim() || message.calls) {
    turn.count(message);
    turn.text = message.content;
    await post(conversation, message);
  } else if (reply.usage) turn.charge({ usage: reply.usage, costUsd: reply.costUsd });

  const warning = warningAbout(reply, request, model.provider);
  if (warning) await emit({ type: "notice", text: warning });
  return step;
}

async function buildRequest(turn: Turn): Promise<ModelRequest> {
  const { session, model } = turn.conversation;
  const messages = turn.messages();
  const { changed, injected, context, blocked } = await fire(turn, "pre_llm_request", {
    messages,
    system_prompt: turn.system,
    model: model.id,
  });
  if (blocked) throw new JigError("blocked", `The request was not sent. ${blocked}`);
  const added = [...injected, ...context.map((content) => ({ role: "user", content }))];
  return {
    system: changed.system_prompt ?? turn.system,
    messages: [
      ...changed.messages ? fromHookMessages(changed.messages, messages) : messages,
      ...fromHookMessages(added, []),
    ],
    tools: offeredTools(turn.conversation),
    cacheKey: session.id,
  };
}

/** Gives every call an id of its own, a name and arguments that a provider will take back, however it arrived. */
function parseCalls(reply: Completion, { session, tools }: Conversation): Step {
  const broken: string[] = [];
  const calls: ToolCall[] = [];
  for (const { id, name, arguments: json } of reply.calls) {
    const parsed = parseJson(json.trim() || "{}");
    const input = typeof parsed === "string" ? parseJson(parsed) : parsed;
    const isSame = (call: ToolCall): boolean => call.id === id;
    const taken = calls.some(isSame) ||
      session.history.some((old) => old.role === "assistant" && old.calls?.some(isSame));
    if (!isRecord(input)) broken.push(name);
    calls.push({
      id: id && !taken ? id : `call_${randomId()}`,
      name: toolMeant(tools, name)?.name ?? (name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed"),
      input: isRecord(input) ? input : {},
    });
  }
  if (calls.length && reply.finish !== "stop") {
    const text = "Your reply was cut off before its calls were complete, so none was run. Make fewer or smaller calls.";
    return { calls, fault: { kind: "length", text } };
  }
  if (!broken.length) return { calls };
  const text = `The arguments of ${
    broken.join(" and ")
  } were not a whole JSON object, so no call was run. Send them again.`;
  return { calls, fault: { kind: "bad_arguments", text } };
}

function warningAbout(reply: Completion, request: ModelRequest, provider: string): string | undefined {
  if (reply.finish === "refusal") return "The provider stopped the reply under its content rules.";
  if (reply.finish === "length" && !reply.calls.length) return "The reply was cut off at the model's output limit.";
  if (reply.finish && !reply.text.trim() && !reply.calls.length) return "The model's reply was empty.";
  if (provider !== "ollama" || !reply.usage) return undefined;
  const read = reply.usage.input + reply.usage.cacheRead;
  const sent = request.messages.reduce((sum, { content }) => sum + content.length, request.system.length);
  if (sent <= read * SUSPICIOUS_CHARACTERS_A_TOKEN) return undefined;
  return `Ollama read only ${read} tokens of a longer prompt. Restart it with OLLAMA_CONTEXT_LENGTH=65536 or more.`;
}
