import type { Attachment } from "../hook/hook.ts";
import { addSpend, type Image, type Message, noUsage, type Spend, type StoredMessage } from "../session/message.ts";
import { type Conversation, rootOf, type Scope } from "./conversation.ts";

/** Something that the user said. */
export interface Input {
  text: string;
  images?: Image[];
  attach?: Attachment[];
  /** The client's name for a steer. */
  id?: string;
}

/** The state of one turn, from a prompt to its result. */
export class Turn implements Scope {
  readonly conversation: Conversation;
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  /** What the user said during the turn, waiting for the next step. */
  readonly steers: Input[] = [];
  /** Messages as this turn's requests show them: with reminders, which the log never holds. */
  readonly #reminded = new Map<Message, { texts: string[]; shown: Message }>();
  readonly spend: Spend = { usage: noUsage(), costUsd: 0 };
  system = "";
  /** The last thing that the model said. */
  text = "";
  /** The size of the conversation after this turn's last attempt to compact it. */
  compactedTo = 0;

  constructor(conversation: Conversation) {
    this.conversation = conversation;
    conversation.tally = this.spend;
  }

  /** Counts a model call that leaves no message. */
  charge(spend: Spend): void {
    this.conversation.session.recordSpend(this.conversation.model.id, spend);
    this.count(spend);
  }

  /** What a child spends, the turn of the agent at the root spends too. */
  count(spend: Partial<Spend>): void {
    for (const total of new Set([this.spend, rootOf(this.conversation).tally])) addSpend(total, spend);
  }

  cancel(): void {
    this.#controller.abort();
  }

  /**
   * The conversation as the next request shows it. A reminder stays on the message that it first went out with, so
   * that the turn's requests share their prefix, unless a compaction has taken that message away.
   */
  messages(): Message[] {
    const { session: { messages }, reminders } = this.conversation;
    for (const [message, { texts }] of this.#reminded) {
      if (messages.lastIndexOf(message as StoredMessage) >= 0) continue;
      reminders.unshift(...texts);
      this.#reminded.delete(message);
    }
    const last = messages.at(-1);
    if (last && reminders.length) {
      const texts = [...this.#reminded.get(last)?.texts ?? [], ...reminders.splice(0)];
      const tagged = texts.map((text) => `<system-reminder>\n${text}\n</system-reminder>`);
      this.#reminded.set(last, { texts, shown: { ...last, content: [last.content, ...tagged].join("\n\n") } });
    }
    return messages.map((message) => this.#reminded.get(message)?.shown ?? message);
  }
}
