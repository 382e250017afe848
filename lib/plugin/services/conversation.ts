import { type Conversation, fire } from "../../agent/conversation.ts";
import { loadCalls } from "../../agent/hear.ts";
import { sessionsOf } from "../../session/store.ts";
import type { AgentContext } from "../api.ts";
import type { Call } from "../services.ts";

export type ConversationServices = Pick<AgentContext, "callTool"> & AgentContext["conversation"];

export function conversationServices(
  { plugin, signal, delegates }: Call,
  conversation: Conversation,
): ConversationServices {
  const { session, workspace, inbox, emit } = conversation;
  return {
    async callTool(tool, input) {
      const scope = {
        conversation,
        signal,
        ...delegates ? { aside: false } : { from: `the plugin ${plugin.manifest.name}` },
      };
      const { content, isError, images, diff } = await (await loadCalls()).runAside(scope, { tool, input });
      return { text: content, isError, images, diff };
    },
    tell: (text) => Promise.resolve(void inbox.push({ from: plugin.manifest.name, text: String(text) })),
    waiting: () => Promise.resolve(inbox.filter(({ from }) => from === plugin.manifest.name).length),
    read: () =>
      Promise.resolve({ messages: session.history, refs: session.history.map((message) => session.refOf(message)) }),
    async setView(messages, prompt) {
      const store = sessionsOf(workspace);
      session.record({ type: "view", messages }, (ref) => store.message(ref));
      await emit({ type: "rewound", prompt });
      await fire({ conversation, signal }, "rewind", { messages: session.messages });
    },
  };
}
